// Watchlists: view, add, edit, remove and import.
import { get, path, send, site } from "./api.js";
import { historyLink } from "./details.js";
import {
  attempt,
  button,
  empty,
  field,
  fill,
  h,
  openDialog,
  panel,
  problemPlace,
  table,
  toast,
} from "./dom.js";
import { count, counted, plate } from "./format.js";
import { otherColumns, problemList, showImport, validity } from "./import.js";
import { results } from "./search.js";

const entriesOf = (name) => path`/api/watchlists/${name}/entries`;

const change = (method, name, entry, cells) =>
  send(method, `${entriesOf(name)}/${entry.line}`, cells, { plate: entry.plate });

// Only what differs is sent, so the other cells stay exactly as the file has them. An input can't
// hold a line break, so losing one is no change.
function changedCells(form) {
  const inputs = [...form.querySelectorAll("input")].filter(
    (input) => input.value !== input.defaultValue.replace(/[\r\n]/g, ""),
  );
  return Object.fromEntries(inputs.map((input) => [input.name, input.value]));
}

function entryFields(entry) {
  const date = (name) =>
    h("input", { name, value: entry[name], type: entry[name]?.length > 10 ? "text" : "date" });
  return [
    field(
      "Plate",
      h("input.code", { name: "plate", value: entry.plate, required: true, autocomplete: "off" }),
    ),
    field("Note", h("input", { name: "note", value: entry.note, autocomplete: "off" })),
    field("Valid from", date("valid_from")),
    field("Valid until", date("valid_until")),
    Object.entries(entry.details ?? {}).map(([name, value]) =>
      field(name, h("input", { name, value })),
    ),
  ];
}

function showEditor(name, entry, reload) {
  const problem = problemPlace();
  const finish = (message) => {
    dialog.close();
    toast(message);
    reload();
  };
  const save = async ({ target }) => {
    await change("PUT", name, entry, changedCells(target));
    finish("Saved.");
  };
  const remove = async () => {
    await change("DELETE", name, entry);
    finish(`${entry.plate} is off ${name}.`);
  };
  const dialog = openDialog(
    `Edit ${entry.plate}`,
    h(
      "form.stack",
      { onsubmit: attempt(save, problem) },
      h("div.fields", entryFields(entry)),
      problem,
      h(
        "div.row",
        h("button.primary", "Save"),
        h(
          "button.danger.push",
          { type: "button", onclick: attempt(remove, problem) },
          "Remove from the list",
        ),
      ),
    ),
  );
}

function addForm(name, pastVisits, reload) {
  const problem = problemPlace();
  const add = async ({ target: form }) => {
    const cells = changedCells(form);
    await send("POST", entriesOf(name), cells);
    form.reset();
    form.elements.plate.focus();
    toast(`${cells.plate} is on ${name}.`);
    reload();
    fill(
      pastVisits,
      site.archive &&
        panel(
          `Past visits of ${cells.plate}`,
          null,
          results(
            "visits",
            { exact: cells.plate, limit: 6 },
            h("p.faint", "It has not been seen before."),
          ),
        ),
    );
  };
  return h(
    "form.panel.filters",
    { onsubmit: attempt(add, problem) },
    entryFields({}),
    h("button.primary", "Add plate"),
    problem,
  );
}

// A date alone lasts to the end of that day.
const hasExpired = ({ valid_until: until }) =>
  Boolean(until) && new Date(until.length > 10 ? until : `${until}T23:59:59`) < new Date();

const entryRow = (entry, edit) =>
  h(
    "tr",
    h(
      "td",
      site.archive
        ? h("a", { href: historyLink(entry.plate), title: "Its visits" }, plate(entry.plate))
        : plate(entry.plate),
    ),
    h("td", entry.note, h("div.faint", otherColumns(entry))),
    h("td.faint", hasExpired(entry) && h("div.warn", "Expired"), validity(entry) || "always"),
    h("td.end", h("button", { "aria-label": `Edit ${entry.plate}`, onclick: edit }, "Edit")),
  );

function listEditor(name) {
  const find = h("input.push", {
    type: "search",
    placeholder: "Find a plate or note",
    "aria-label": "Find a plate or note",
  });
  const [rows, foot, size, problems, pastVisits] = [
    "tbody",
    "footer",
    "span.faint",
    "div",
    "div.past",
  ].map((tag) => h(tag));
  const problem = problemPlace();
  const entries = table(["Plate", "Note", "Valid", ""], rows);
  const blanks = {}; // an entry leaves out the columns in which it has nothing
  const edit = (entry) =>
    showEditor(name, { ...entry, details: { ...blanks, ...entry.details } }, load);
  let latest = 0;
  const load = (after) =>
    attempt(async () => {
      const mine = ++latest;
      const list = await get(entriesOf(name), { find: find.value.trim(), after });
      if (mine !== latest) return;
      if (!after) fill(rows);
      for (const entry of list.entries) {
        for (const column of Object.keys(entry.details)) blanks[column] = "";
        rows.append(entryRow(entry, () => edit(entry)));
      }
      entries.hidden = rows.children.length === 0;
      fill(size, counted(list.count, "entry", "entries"));
      fill(problems, problemList(list));
      const ifNone = list.count
        ? empty("search", "Nothing found", "No plate or note in this list has that.")
        : empty("watchlists", "This list is empty", "Add a plate above, or import a file.");
      fill(foot, entries.hidden ? ifNone : list.next && button("Show more", () => load(list.next)));
    }, problem)();
  let typing;
  find.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(load, 200);
  });
  load();
  return [
    addForm(name, pastVisits, load),
    pastVisits,
    panel(
      name,
      [size, find, button("Import a file", () => showImport(name, load))],
      problem,
      problems,
      entries,
      foot,
    ),
  ];
}

export async function watchlistsView(signal, { list }) {
  const { watchlists } = await get("/api/watchlists");
  if (!watchlists.length) {
    return h(
      "div.panel",
      empty(
        "watchlists",
        "No watchlists",
        "Start Vigil with ",
        h("code", "--watchlist FILE"),
        " to be alerted to plates, and to edit the list here.",
      ),
    );
  }
  const shown = watchlists.find(({ name }) => name === list) ?? watchlists[0];
  const tabs = watchlists.map((each) =>
    h(
      "a.button",
      {
        href: `#watchlists?${new URLSearchParams({ list: each.name })}`,
        "aria-current": each === shown && "true",
      },
      each.name,
      h("span.faint", each.error ? "unreadable" : count(each.count)),
    ),
  );
  return h("div.stack", tabs.length > 1 && h("div.row", tabs), listEditor(shown.name));
}
