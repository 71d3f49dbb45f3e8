// Live: the cameras, with alerts and visits as they happen.
import { get, path, site } from "./api.js";
import { eventItem } from "./details.js";
import { button, empty, fill, h, panel, repeat, syncList } from "./dom.js";
import { acknowledge, feed, openAlerts, recentAlerts, recentVisits } from "./events.js";
import { duration } from "./format.js";
import { Picture } from "./picture.js";

const STATES = { up: "good", starting: "warn", frozen: "warn", down: "bad" };
const PICTURE_PAUSE = 150;
const SHOWN_VISITS = 30;
const SHOWN_ACKNOWLEDGED = 2;

class CameraCard {
  stop = new AbortController();
  state = h("span");
  age = h("span.faint.push");
  notice = h("p.notice");

  constructor(id) {
    const { signal } = this.stop;
    const picture = new Picture(`The picture of ${id}`);
    let zones = {};
    picture.onresize = () => picture.drawZones(zones);
    const loadZones = async () =>
      picture.drawZones((zones = await get(path`/api/cameras/${id}/zones`)));
    if (site.zones) loadZones().catch(() => {}); // the Zones section says what is wrong
    feed.addEventListener("zones", ({ detail }) => detail === id && loadZones(), { signal });
    picture.follow(id, PICTURE_PAUSE, signal);
    picture.element.append(this.notice);
    this.element = h(
      "section.panel.camera",
      h("header", h("h2", id), this.state, this.age),
      picture.element,
    );
  }

  show({ state, detail, age, frames }) {
    fill(this.state, h(`span.tag.${STATES[state]}`, state));
    fill(this.age, frames ? `last frame ${duration(age)} ago` : "no frame yet");
    const trouble =
      state === "starting" ? "Waiting for the first picture" : `This camera is ${state}`;
    fill(this.notice, state !== "up" && [h("strong", trouble), detail]);
  }
}

function cameraGrid(signal) {
  const cards = new Map();
  const grid = h("div.cameras");
  const none = h(
    "div.panel",
    empty(
      "live",
      "No cameras",
      "A camera appears here as soon as it connects or uploads a picture.",
    ),
  );
  signal.addEventListener("abort", () => cards.forEach((card) => card.stop.abort()));
  repeat(1000, signal, async () => {
    const { cameras } = await get("/api/cameras");
    if (signal.aborted) return;
    for (const [id, card] of cards) {
      if (cameras.some((camera) => camera.id === id)) continue;
      card.stop.abort();
      card.element.remove();
      cards.delete(id);
    }
    for (const camera of cameras) {
      if (!cards.has(camera.id))
        grid.append(cards.set(camera.id, new CameraCard(camera.id)).get(camera.id).element);
      cards.get(camera.id).show(camera);
    }
    if (cameras.length) none.remove();
    else grid.append(none);
  });
  return grid;
}

function alertItem(alert) {
  const item = eventItem(
    alert,
    alert.acknowledged
      ? h("span.faint", "Acknowledged")
      : button(
          "Acknowledge",
          async () => {
            const list = item.parentElement;
            await acknowledge(alert);
            list.querySelector(".opener")?.focus({ preventScroll: true }); // the button has gone
          },
          "urgent",
        ),
  );
  item.classList.toggle("open", !alert.acknowledged);
  return item;
}

export function liveView(signal) {
  const alerts = h("ul.events", { "aria-live": "polite" });
  const visits = h("ul.events");
  const noAlerts = empty(
    "bell",
    "No alerts",
    "A plate that is on a watchlist shows up here at once.",
  );
  const noVisits = empty(
    "live",
    "No visits yet",
    "Each vehicle whose plate is read shows up here.",
  );
  const all = button(
    "Acknowledge all",
    async () => {
      for (const alert of openAlerts()) await acknowledge(alert);
    },
    "quiet",
  );
  const alertPanel = h("div.alerts", panel("Alerts", all, alerts, noAlerts));
  const update = () => {
    const open = openAlerts();
    const done = recentAlerts()
      .filter((alert) => alert.acknowledged)
      .slice(0, SHOWN_ACKNOWLEDGED);
    syncList(alerts, [...open, ...done], alertItem);
    syncList(visits, recentVisits().slice(0, SHOWN_VISITS), (visit) => eventItem(visit));
    noAlerts.hidden = alerts.children.length > 0;
    noVisits.hidden = visits.children.length > 0;
    all.hidden = open.length < 2;
    alertPanel.classList.toggle("pressing", open.length > 0);
  };
  feed.addEventListener("change", update, { signal });
  update();
  return h(
    "div.split.live",
    cameraGrid(signal),
    h("div.stack.feed", alertPanel, panel("Visits", null, visits, noVisits)),
  );
}
