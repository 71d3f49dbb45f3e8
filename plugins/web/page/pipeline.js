// Pipeline: the graph, with what each stage takes in, lets go and costs.
import { get } from "./api.js";
import { empty, fill, h, panel, repeat, svg, syncList, table } from "./dom.js";
import { count, duration } from "./format.js";

const ROW = 44; // pixels, as in the style sheet
const GUTTER = 84;
const RATE_SAMPLES = 5;

// Stages go down the page, and each stream is an arc from its stage to a reader.
function graph(stages) {
  const y = (index) => ROW * index + ROW / 2;
  const x = GUTTER - 10;
  const rowOf = new Map(stages.map((stage, index) => [stage.name, index]));
  const arcs = stages.map((stage, from) =>
    Object.entries(stage.outputs).map(([output, readers]) =>
      readers
        .filter((reader) => rowOf.has(reader))
        .map((reader) => {
          const to = rowOf.get(reader);
          const bend = x - Math.min(88, 26 * Math.sqrt(Math.abs(to - from) - 1));
          return svg(
            "path",
            { d: `M${x} ${y(from)}C${bend} ${y(from)} ${bend} ${y(to)} ${x} ${y(to)}` },
            svg("title", {}, `${stage.name}.${output} → ${reader}`),
          );
        }),
    ),
  );
  const dots = stages.map((stage, index) =>
    svg("circle", { cx: x, cy: y(index), r: 5, class: stage.failed && "failed" }),
  );
  return svg(
    "svg",
    { class: "graph", width: GUTTER, height: ROW * stages.length, "aria-hidden": "true" },
    arcs,
    dots,
  );
}

function stageRow(stage, slowest) {
  const number = (value, kind = "plain") =>
    h(`td.end.${value ? kind : "faint"}`, value ? count(value) : "–");
  const each =
    stage.received && stage.seconds
      ? `${((stage.seconds / stage.received) * 1000).toFixed(2)} ms`
      : "–";
  const readers = [...new Set(Object.values(stage.outputs).flat())].join(", ");
  return h(
    "tr",
    h(
      "th",
      { scope: "row", title: readers && `Read by ${readers}` },
      stage.name,
      stage.operator !== stage.name && h("span.faint", ` ${stage.operator}`),
    ),
    number(stage.received),
    number(stage.emitted),
    number(stage.discarded),
    number(stage.shed, "warn"),
    number(stage.failed, "bad"),
    h("td.end", each),
    h(
      "td",
      h("progress", { value: stage.seconds, max: slowest || 1, "aria-hidden": "true" }),
      stage.seconds > 0 &&
        (stage.seconds < 1 ? `${Math.round(stage.seconds * 1000)} ms` : duration(stage.seconds)),
    ),
  );
}

function tiles(status, earlier) {
  const elapsed = status.seconds - earlier.seconds;
  const rate =
    elapsed > 0 ? (status.frames - earlier.frames) / elapsed : status.frames / status.seconds;
  return Object.entries({
    "Frames/s": rate.toFixed(1),
    Frames: count(status.frames),
    Shed: count(status.stages.reduce((sum, stage) => sum + stage.shed, 0)),
    Failures: count(status.failed),
    "Running for": duration(status.seconds),
  }).map(([name, value]) => h("div.panel", h("dt", name), h("dd", value)));
}

export function pipelineView(signal) {
  const [figures, rows, drawing, errors] = ["dl.tiles", "tbody", "div.gutter", "ul.errors"].map(
    (tag) => h(tag),
  );
  const noErrors = empty("pipeline", "No errors", "Each stage's last error is shown here.");
  const history = [];
  repeat(1000, signal, async () => {
    const status = await get("/api/pipeline");
    if (history.push(status) > RATE_SAMPLES) history.shift();
    const slowest = Math.max(...status.stages.map((stage) => stage.seconds));
    const failures = status.stages
      .filter((stage) => stage.last_error)
      .map((stage) => [stage.name, stage.last_error]);
    fill(figures, tiles(status, history[0]));
    fill(
      rows,
      status.stages.map((stage) => stageRow(stage, slowest)),
    );
    fill(drawing, graph(status.stages));
    syncList(errors, failures, ([name, message]) => h("li", h("strong", name), h("code", message)));
    noErrors.hidden = failures.length > 0;
  });
  const headings = ["Stage", "In", "Out", "Discarded", "Shed", "Failed", "Each", "Time"];
  return h(
    "div.stack",
    figures,
    panel(
      "Stages",
      h("a.button.push", { href: "metrics" }, "Metrics"),
      h("div.stages", { tabindex: 0 }, drawing, table(headings, rows)),
    ),
    panel("Last errors", null, errors, noErrors),
  );
}
