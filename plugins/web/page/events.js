// The latest alerts and visits, kept current by the server's events.
import { address, get, path, send, site } from "./api.js";

const KEPT = 200;
const LONGEST_SILENCE = 15000; // three of the server's heartbeats
const alerts = new Map();
const visits = new Map(); // by visit: a sighting stands in until the vehicle has left

// Fires "change", "alert", "connection" and "zones".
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
  const known = map.get(key);
  const acknowledged = event.acknowledged ?? known?.acknowledged; // a reply can be overtaken
  map.set(key, { ...known, ...event, acknowledged });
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

// An alert that the server no longer has, as after a restart with no archive, is settled here.
export const acknowledge = ({ id }) =>
  send("POST", path`/api/alerts/${id}/acknowledge`).then(amend, (error) => {
    if (error.status !== 404) throw error;
    return amend({ id, acknowledged: new Date().toISOString() });
  });

async function catchUp() {
  const stored = (table, parameters) =>
    site.archive
      ? get(`/api/${table}`, parameters).then(
          (page) => page[table],
          () => null,
        )
      : null;
  const wereOpen = openAlerts();
  const wereInView = [...visits].filter(([, visit]) => visit.event !== "visit");
  const [{ events }, open, ...tables] = await Promise.all([
    get("/api/recent"),
    stored("alerts", { open: 1, limit: KEPT }),
    stored("alerts", { limit: 10 }),
    stored("visits"),
  ]);
  // These may have been acknowledged elsewhere, or have left. If not, they are in the replies.
  for (const alert of wereOpen) if (open && alerts.get(alert.id) === alert) alerts.delete(alert.id);
  for (const [key, visit] of wereInView) if (visits.get(key) === visit) visits.delete(key);
  [events.reverse(), open, ...tables].flat().filter(Boolean).forEach(keep);
  tell("change");
}

function setConnected(connected) {
  feed.connected = connected;
  tell("connection");
}

let source;
let watchdog;

// A link that just falls silent, as when Wi-Fi or power goes, raises no error.
function reconnectIn(milliseconds) {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    setConnected(false);
    connect();
  }, milliseconds);
}

export function disconnect() {
  clearTimeout(watchdog);
  source?.close();
}

export function connect() {
  disconnect();
  source = new EventSource(address("/api/events"));
  reconnectIn(LONGEST_SILENCE);
  const on = (kind, handle) =>
    source.addEventListener(kind, ({ data }) => handle(JSON.parse(data)));
  on("heartbeat", () => reconnectIn(LONGEST_SILENCE));
  for (const kind of ["alert", "visit", "sighting", "correction"]) {
    on(kind, (event) => {
      keep(event);
      tell("change");
      if (kind === "alert") tell("alert", event);
    });
  }
  on("amended", amend);
  on("zones", ({ camera }) => tell("zones", camera));
  source.onopen = () => {
    setConnected(true);
    reconnectIn(LONGEST_SILENCE);
    catchUp().catch(() => {}); // the stream fails too, and then this runs again
  };
  source.onerror = ({ target }) => {
    setConnected(false);
    // The browser retries a lost connection by itself, but not a refusal such as a proxy's 502.
    if (target.readyState !== EventSource.CLOSED) return;
    reconnectIn(5000);
    get("/api/site").catch(() => {}); // if it is the token that is refused, this asks for it
  };
}
