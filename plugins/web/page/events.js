// The latest alerts and visits, kept current by the server's events.
import { address, get, path, send, site } from "./api.js";

const KEPT = 200;
const alerts = new Map();
const visits = new Map(); // by visit: a sighting stands in until the vehicle has left

// Fires "change", "connection" and "zones".
export const feed = Object.assign(new EventTarget(), { connected: false });
const tell = (kind, detail) => feed.dispatchEvent(new CustomEvent(kind, { detail }));

const newestFirst = (map) => [...map.values()].sort((a, b) => b.time.localeCompare(a.time));
export const recentAlerts = () => newestFirst(alerts);
export const openAlerts = () => recentAlerts().filter((alert) => !alert.acknowledged);

// Each with the lists on which it raised an alert, as stored visits have them.
export function recentVisits() {
  const listsOf = (visit) =>
    [...alerts.values()].filter((alert) => alert.visit === visit.visit).map((alert) => alert.list);
  return newestFirst(visits).map((visit) => ({
    ...visit,
    lists: visit.lists ?? [...new Set(listsOf(visit))].join(),
  }));
}

function keep(event) {
  const isAlert = event.event === "alert";
  const map = isAlert ? alerts : visits;
  const key = isAlert ? event.id : (event.visit ?? event.id);
  if (map.get(key)?.event === "visit" && event.event !== "visit") return;
  map.set(key, { ...map.get(key), ...event });
  if (map.size <= KEPT) return;
  const all = newestFirst(map).reverse();
  const spare = all.find((each) => each.acknowledged) ?? all[0];
  map.delete(isAlert ? spare.id : (spare.visit ?? spare.id));
}

export function amend(changes) {
  for (const map of [alerts, visits]) {
    if (map.has(changes.id)) map.set(changes.id, { ...map.get(changes.id), ...changes });
  }
  tell("change");
  return changes;
}

export const acknowledge = async (alert) =>
  amend(await send("POST", path`/api/alerts/${alert.id}/acknowledge`));

async function catchUp() {
  const stored = (table, parameters) =>
    site.archive
      ? get(`/api/${table}`, parameters).then(
          (page) => page[table],
          () => [],
        )
      : [];
  const [{ events }, ...tables] = await Promise.all([
    get("/api/recent"),
    stored("visits"),
    stored("alerts", { limit: 10 }),
    stored("alerts", { open: 1, limit: KEPT }),
  ]);
  [...events.reverse(), ...tables.flat()].forEach(keep);
  tell("change");
}

function setConnected(connected) {
  feed.connected = connected;
  tell("connection");
}

let source;

export function connect() {
  source?.close();
  source = new EventSource(address("/api/events"));
  const on = (kind, handle) =>
    source.addEventListener(kind, ({ data }) => handle(JSON.parse(data)));
  for (const kind of ["alert", "visit", "sighting", "correction"]) {
    on(kind, (event) => {
      keep(event);
      tell("change");
    });
  }
  on("amended", amend);
  on("zones", ({ camera }) => tell("zones", camera));
  source.onopen = () => {
    setConnected(true);
    catchUp().catch(() => {}); // the stream fails too, and then this runs again
  };
  source.onerror = ({ target }) => {
    setConnected(false);
    // The browser retries a lost connection by itself, but not a refusal such as a proxy's 502.
    if (target.readyState === EventSource.CLOSED) {
      setTimeout(() => target === source && connect(), 5000);
    }
  };
}
