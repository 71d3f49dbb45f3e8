// Importing a file into a watchlist, after a look at how it was understood.
import { path, send } from "./api.js";
import { attempt, field, fill, h, openDialog, problemPlace, table, toast } from "./dom.js";
import { count, counted, joined, plate } from "./format.js";

export const validity = (entry) =>
  joined(
    entry.valid_from && `from ${entry.valid_from}`,
    entry.valid_until && `until ${entry.valid_until}`,
  );

export const otherColumns = (entry) =>
  joined(...Object.entries(entry.details).map(([name, value]) => value && `${name}: ${value}`));

export const problemList = (list) =>
  list.problem_count > 0 &&
  h(
    "details.problems",
    { open: list.problem_count < 4 },
    h("summary", `${counted(list.problem_count, "row")} with a problem`),
    h(
      "ul",
      list.problems.map(({ line, message }) => h("li", `Line ${line}: ${message}`)),
    ),
  );

const previewOf = (list) => [
  h("p.summary", list.summary),
  problemList(list),
  table(
    ["Plate", "Note", "Valid", "Other columns"],
    h(
      "tbody",
      list.entries.map((entry) =>
        h(
          "tr",
          [plate(entry.plate), entry.note, validity(entry), otherColumns(entry)].map((cell) =>
            h("td", cell),
          ),
        ),
      ),
    ),
  ),
  list.next && h("p.faint", `and ${count(list.count - list.entries.length)} more`),
];

export function showImport(name, onImported) {
  const file = h("input", { type: "file", accept: ".csv,.tsv,.txt,text/*" });
  const column = h("input", { placeholder: "Found by itself" });
  const dates = h(
    "select",
    h("option", "Found by itself"),
    h("option", "Day first"),
    h("option", "Month first"),
  );
  const preview = h("div.stack");
  const problem = problemPlace();
  const confirm = h("button.primary", { disabled: true }, "Import");
  const upload = (action) =>
    send("POST", path`/api/watchlists/${name}/${action}`, file.files[0], {
      column: column.value,
      dates: ["", "day_first", "month_first"][dates.selectedIndex],
    });
  const look = async () => {
    confirm.disabled = true;
    fill(preview);
    if (!file.files.length) return;
    const list = await upload("preview");
    fill(preview, previewOf(list));
    confirm.disabled = list.count === 0;
  };
  const submit = async () => {
    const { changed } = await upload("import");
    dialog.close();
    toast(`${counted(changed, "plate")} added to ${name}.`);
    onImported();
  };
  const dialog = openDialog(
    `Import into ${name}`,
    h(
      "form.stack",
      { onchange: attempt(look, problem), onsubmit: attempt(submit, problem) },
      field("A CSV or text file. Plates that are already listed are left as they are.", file),
      h("div.row", field("Plate column: heading or number", column), field("Dates", dates)),
      preview,
      problem,
      h("div.row", confirm),
    ),
  );
}
