// Search: stored visits and alerts. The filters live in the address, so a search can be shared.
import { address, get, site } from "./api.js";
import { eventItem } from "./details.js";
import { attempt, button, empty, field, fill, h, panel, problemPlace } from "./dom.js";
import { counted } from "./format.js";

function choice(name, values, chosen) {
  const all = new Set([...values, ...(chosen ? [chosen] : [])]);
  return h(
    "select",
    { name },
    h("option", "Any"),
    [...all].map((value) => h("option", { value, selected: value === chosen }, value)),
  );
}

function filterForm(filters, choices) {
  const submit = (event) => {
    const entries = [...new FormData(form)].filter(
      ([name, value]) => value && form.elements[name].selectedIndex !== 0,
    ); // a list's first choice is its default
    event.preventDefault();
    const hash = `#search?${new URLSearchParams(entries)}`;
    if (hash === location.hash) dispatchEvent(new Event("hashchange"));
    else location.hash = hash;
  };
  const moment = (name) => h("input", { name, type: "datetime-local", value: filters[name] });
  const narrowed = ["show", "camera", "direction", "list", "from", "until"].some(
    (name) => filters[name],
  );
  const form = h(
    "form.panel.search",
    { role: "search", onsubmit: submit },
    h(
      "div.row",
      field(
        "Plate, or part of one",
        h("input.code", {
          name: "plate",
          value: filters.plate ?? filters.exact,
          placeholder: "AB12 or AB?2*",
          autocomplete: "off",
        }),
      ),
      h("button.primary", "Search"),
    ),
    h(
      "details",
      { open: narrowed || innerWidth > 800 },
      h("summary.faint", "Filters"),
      h(
        "div.choices",
        field(
          "Show",
          h(
            "select",
            { name: "show" },
            h("option", "Visits"),
            h("option", { value: "alerts", selected: filters.show === "alerts" }, "Alerts"),
          ),
        ),
        field("Camera", choice("camera", choices.camera, filters.camera)),
        field("Direction", choice("direction", choices.direction, filters.direction)),
        field("List", choice("list", choices.list, filters.list)),
        field("From", moment("from")),
        field("Until", moment("until")),
      ),
    ),
  );
  return form;
}

function resultItem(event) {
  const item = eventItem(event, null, (changed) => {
    const replacement = resultItem(changed);
    item.replaceWith(replacement);
    replacement.firstChild.focus();
  });
  return item;
}

// A list of what a search finds, a page at a time. `ifNone` is shown when that is nothing.
export function results(table, parameters, ifNone, onCount = () => {}) {
  const list = h("ul.events.wide");
  const problem = problemPlace();
  const foot = h("footer", h("span.faint", "Searching…"));
  const load = (after) =>
    attempt(async () => {
      const page = await get(`/api/${table}`, { ...parameters, after }).finally(() => fill(foot));
      const items = page[table].map(resultItem);
      list.append(...items);
      if (after) items[0]?.firstChild.focus();
      fill(
        foot,
        list.children.length ? page.next && button("Show more", () => load(page.next)) : ifNone,
      );
      onCount(list.children.length, Boolean(page.next));
    }, problem)();
  load();
  return h("div.results", list, problem, foot);
}

export async function searchView(signal, filters) {
  if (!site.archive) {
    return h(
      "div.panel",
      empty(
        "search",
        "Nothing is being kept",
        "Start Vigil with ",
        h("code", "--archive DIR"),
        " to search past visits.",
      ),
    );
  }
  const { show, ...parameters } = filters;
  const table = show === "alerts" ? "alerts" : "visits";
  for (const name of ["from", "until"])
    parameters[name] &&= new Date(parameters[name]).toISOString();
  const choices = await get("/api/choices");
  const found = h("span.faint");
  const ifNone = Object.keys(filters).length
    ? empty(
        "search",
        "Nothing found",
        "Try fewer characters, or ? for one that may have been misread.",
      )
    : empty("search", "No visits yet", "A visit is stored when its vehicle has left the picture.");
  const exports = h(
    "span.row.push",
    h("a.button", { href: address(`/api/${table}.csv`, parameters), download: true }, "Export CSV"),
    choices.corrections &&
      h(
        "a.button",
        { href: address("/api/corrections.tar"), download: true },
        "Export corrections",
      ),
  );
  return h(
    "div.stack",
    filterForm(filters, choices),
    panel(
      filters.exact ? `History of ${filters.exact}` : `Stored ${table}`,
      [found, exports],
      results(table, parameters, ifNone, (shown, more) =>
        fill(found, more ? `newest ${counted(shown, "result")}` : counted(shown, "result")),
      ),
    ),
  );
}
