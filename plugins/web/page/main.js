// Signing in, the navigation, and which view is shown.
import { request, site } from "./api.js";
import { attempt, empty, field, fill, h, icon, problemPlace, toast } from "./dom.js";
import { connect, disconnect, feed, openAlerts } from "./events.js";
import { joined } from "./format.js";
import { liveView } from "./live.js";
import { pipelineView } from "./pipeline.js";
import { searchView } from "./search.js";
import { watchlistsView } from "./watchlists.js";
import { zonesView } from "./zones.js";

// A view is given a signal that aborts when it is left, and the parameters in the address.
const SECTIONS = [
  { name: "live", title: "Live", view: liveView, needsPipeline: true },
  { name: "search", title: "Search", view: searchView },
  { name: "watchlists", title: "Watchlists", view: watchlistsView },
  { name: "zones", title: "Zones", view: zonesView, needsPipeline: true },
  { name: "pipeline", title: "Pipeline", view: pipelineView, needsPipeline: true },
];

const main = document.querySelector("main");
const nav = document.querySelector("nav");
const connection = document.getElementById("connection");
const badge = h("span.badge");
let current = new AbortController();
let signedIn = false;

function leaveView() {
  current.abort();
  current = new AbortController();
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  return current.signal;
}

async function showView() {
  if (!signedIn) return;
  const signal = leaveView();
  const [name, query] = location.hash.slice(1).split("?");
  const sections = SECTIONS.filter((each) => site.live || !each.needsPipeline);
  const section = sections.find((each) => each.name === name) ?? sections[0];
  fill(
    nav,
    sections.map((each) =>
      h(
        "a",
        { href: `#${each.name}`, "aria-current": each === section && "page" },
        icon(each.name),
        h("span", each.title),
        each.name === "live" && badge,
      ),
    ),
  );
  let content;
  try {
    content = await section.view(signal, Object.fromEntries(new URLSearchParams(query)));
  } catch (error) {
    content = h("div.panel", empty(section.name, "This can't be shown", error.message));
  }
  if (signal.aborted) return;
  fill(main, h("h1", section.title), content);
  main.focus({ preventScroll: true });
}

async function start(token) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  Object.assign(site, await (await request("/api/site", {}, { headers })).json());
  signedIn = true;
  if (site.live) connect();
  await showView();
}

function askForToken() {
  if (document.querySelector(".sign-in")) return;
  signedIn = false;
  leaveView();
  disconnect();
  fill(connection);
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const problem = problemPlace();
  fill(nav);
  fill(
    main,
    h(
      "form.panel.stack.sign-in",
      { onsubmit: attempt(() => start(input.value.trim()), problem) },
      empty(
        "lock",
        "Sign in",
        "When Vigil starts, it names the file that holds the token, unless you gave it one.",
      ),
      field("Access token", input),
      problem,
      h("button.primary", "Sign in"),
    ),
  );
  input.focus();
}

feed.addEventListener("change", () => {
  const open = openAlerts().length;
  fill(badge, open > 0 && open);
  document.title = open ? `(${open}) Vigil` : "Vigil";
});
feed.addEventListener("alert", ({ detail: alert }) => {
  if (!main.querySelector(".alerts")) toast(joined(alert.plate, alert.list, alert.note), "alert");
});
feed.addEventListener("connection", () => {
  document.body.classList.toggle("offline", !feed.connected);
  fill(
    connection,
    feed.connected ? h("span.tag.good", "Connected") : h("span.tag.bad", "Not connected, retrying"),
  );
});
addEventListener("hashchange", showView);
addEventListener("locked", askForToken);

start().catch((error) => {
  if (error.status === 401 || error.status === 429) askForToken();
  else fill(main, h("div.panel", empty("live", "Vigil can't be reached", error.message)));
});
