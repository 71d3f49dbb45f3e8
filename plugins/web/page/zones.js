// Zones: draw where to look, what to ignore, and which way is "in". Each change is saved at once.
import { get, path, send, site } from "./api.js";
import { attempt, button, empty, fill, h, panel, svg, toast } from "./dom.js";
import { feed } from "./events.js";
import { Picture } from "./picture.js";

const KINDS = {
  zones: { word: "zone", fewest: 3, hint: "Click the corners of the area to read plates in." },
  masks: { word: "mask", fewest: 3, hint: "Click the corners of the area to ignore." },
  directions: {
    word: "direction",
    fewest: 2,
    hint: "Click where vehicles come from, then where they go.",
  },
};
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const inFrame = (point) =>
  point.map((value) => Math.round(Math.min(1, Math.max(0, value)) * 1000) / 1000);

// Where an arrow key takes `point`, or null for any other key.
function stepped(point, event) {
  const step = STEPS[event.key];
  if (!step) return null;
  event.preventDefault();
  return inFrame(point.map((value, axis) => value + step[axis] * (event.shiftKey ? 0.05 : 0.01)));
}

class Editor {
  handles = svg("g");
  draftLayer = svg("g");
  list = h("ul.shapes");
  hint = h("footer.hint", { role: "status" });
  draft = null; // {kind, points, cursor} while a shape is being drawn
  saving = Promise.resolve();

  constructor(camera, shapes, signal) {
    this.address = path`/api/cameras/${camera}/zones`;
    feed.addEventListener("zones", ({ detail }) => detail === camera && this.refresh(), { signal });
    this.picture = new Picture(`The picture of ${camera}`);
    const { overlay, element } = this.picture;
    overlay.append(this.draftLayer, this.handles);
    element.tabIndex = 0;
    element.addEventListener("click", (event) => this.draft && this.addPoint(this.pointOf(event)));
    element.addEventListener("keydown", (event) => this.draft && this.onDraftKey(event));
    this.picture.onresize = () => this.draw();
    this.picture.follow(camera, 500, signal);
    this.show(shapes);
  }

  pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.picture.overlay.getBoundingClientRect();
    return inFrame([(clientX - left) / width, (clientY - top) / height]);
  }

  // Saves go out in order. After a refusal the page shows again what the file has.
  save() {
    this.saving = this.saving.then(
      attempt(async () => {
        try {
          this.saved = JSON.stringify(await send("PUT", this.address, this.shapes));
        } catch (error) {
          this.show(await get(this.address));
          throw error;
        }
      }),
    );
  }

  // Takes in what was drawn on another screen, which the next save would otherwise undo.
  refresh() {
    this.saving = this.saving.then(
      attempt(async () => {
        const shapes = await get(this.address);
        if (JSON.stringify(shapes) !== this.saved) this.show(shapes);
      }),
    );
  }

  show(shapes) {
    this.shapes = shapes;
    this.saved = JSON.stringify(shapes);
    this.draw();
  }

  change(edit) {
    edit();
    this.draft = null;
    this.draw();
    this.save();
  }

  begin(kind) {
    this.draft = kind && { kind, points: [], cursor: [0.5, 0.5] };
    this.draw();
    this.picture.element.focus();
  }

  addPoint(point) {
    const { kind, points } = this.draft;
    const isNear = (other) => other && Math.hypot(point[0] - other[0], point[1] - other[1]) < 0.015;
    const closes = isNear(points[0]) || isNear(points.at(-1));
    if (!closes) points.push((this.draft.cursor = point));
    if (points.length >= KINDS[kind].fewest && (closes || kind === "directions")) this.finish();
    else this.draw();
  }

  onDraftKey(event) {
    this.draft.cursor = stepped(this.draft.cursor, event) ?? this.draft.cursor;
    this.drawDraft();
    if (event.key === " ") this.addPoint(this.draft.cursor);
    else if (event.key === "Enter") this.finish();
    else if (event.key === "Escape") this.begin(null);
    else return;
    event.preventDefault();
  }

  finish() {
    const { kind, points } = this.draft;
    const { word, fewest } = KINDS[kind];
    if (points.length < fewest) return toast(`A ${word} needs ${fewest} points.`, "failed");
    let number = 1;
    while (`${word}-${number}` in this.shapes[kind]) number++;
    const added =
      kind === "directions"
        ? { in: points, out: [...points].reverse() }
        : { [`${word}-${number}`]: points };
    return this.change(() => Object.assign(this.shapes[kind], added));
  }

  rename(kind, from, to) {
    if (!to || Object.hasOwn(this.shapes[kind], to)) {
      toast(`Each ${KINDS[kind].word} needs a name of its own.`, "failed");
      return this.draw();
    }
    const entries = Object.entries(this.shapes[kind]).map(([name, points]) => [
      name === from ? to : name,
      points,
    ]);
    return this.change(() => (this.shapes[kind] = Object.fromEntries(entries)));
  }

  // `point` is edited in place, and may be shared by "in" and "out".
  handle(point, label) {
    const circle = svg("circle", {
      class: "handle",
      r: 9,
      tabindex: 0,
      role: "button",
      "aria-label": label,
    });
    const moveTo = (to) => {
      const [cx, cy] = this.picture.place(Object.assign(point, to));
      circle.setAttribute("cx", cx);
      circle.setAttribute("cy", cy);
    };
    const drag = (to) => {
      moveTo(to);
      this.picture.drawZones(this.shapes);
    };
    circle.onpointerdown = (event) => circle.setPointerCapture(event.pointerId);
    circle.onpointermove = (event) =>
      circle.hasPointerCapture(event.pointerId) && drag(this.pointOf(event));
    circle.onpointerup = () => this.save();
    circle.addEventListener("keydown", (event) => drag(stepped(point, event) ?? point));
    circle.onkeyup = (event) => (event.key in STEPS ? this.save() : undefined);
    moveTo(point);
    return circle;
  }

  // Points that coincide become one, so that dragging an end of "in" also moves "out".
  drawHandles() {
    const seen = new Map();
    for (const [kind, shapes] of Object.entries(this.shapes)) {
      for (const [name, points] of Object.entries(shapes).filter(([, value]) =>
        Array.isArray(value),
      )) {
        points.forEach((point, index) => {
          const key = `${kind} ${point}`;
          if (!seen.has(key))
            seen.set(key, [point, `Point ${index + 1} of ${name}; the arrow keys move it`]);
          [points[index]] = seen.get(key);
        });
      }
    }
    fill(
      this.handles,
      !this.draft && [...seen.values()].map(([point, label]) => this.handle(point, label)),
    );
  }

  drawDraft() {
    const dot = (point, kind) => {
      const [cx, cy] = this.picture.place(point);
      return svg("circle", { class: kind, cx, cy, r: 7 });
    };
    const { kind, points, cursor } = this.draft ?? {};
    fill(
      this.draftLayer,
      kind && [
        this.picture.drawShape(kind, "", points),
        points.map((point) => dot(point, "handle")),
        dot(cursor, "cursor"),
      ],
    );
  }

  shapeItem(kind, name) {
    const { word } = KINDS[kind];
    return h(
      "li.row.middle",
      h(`span.swatch.${kind}`, { title: word }),
      h("input", {
        value: name,
        "aria-label": `Name of the ${word}`,
        onchange: ({ target }) => this.rename(kind, name, target.value.trim()),
      }),
      button("Remove", () => this.change(() => delete this.shapes[kind][name]), "quiet"),
    );
  }

  draw() {
    this.picture.drawZones(this.shapes);
    this.picture.element.classList.toggle("drawing", Boolean(this.draft));
    this.drawHandles();
    this.drawDraft();
    const items = Object.keys(KINDS).flatMap((kind) =>
      Object.keys(this.shapes[kind]).map((name) => this.shapeItem(kind, name)),
    );
    fill(
      this.list,
      items.length
        ? items
        : h(
            "li",
            empty(
              "zones",
              "The whole picture is read",
              "A zone limits reading to your own drive. A mask hides a clock, a sign or the street.",
            ),
          ),
    );
    fill(
      this.hint,
      this.draft
        ? [
            h(
              "span",
              KINDS[this.draft.kind].hint,
              h("span.faint", " Or use the arrow keys, Space and Enter."),
            ),
            button("Finish", () => this.finish(), "primary"),
            button("Cancel", () => this.begin(null)),
          ]
        : h("span.faint", "Drag a point to move it. Changes apply at once, and are kept."),
    );
  }
}

export async function zonesView(signal, { camera }) {
  const ids = (await get("/api/cameras")).cameras.map(({ id }) => id);
  if (!site.zones || !ids.length) {
    return h(
      "div.panel",
      empty(
        "zones",
        "Nothing to draw on",
        site.zones
          ? "Zones are drawn on a camera's picture, and none is connected."
          : "Give the web stage a zones file to draw zones here.",
      ),
    );
  }
  const shown = ids.includes(camera) ? camera : ids[0];
  const editor = new Editor(shown, await get(path`/api/cameras/${shown}/zones`), signal);
  const tabs = ids.map((id) =>
    h(
      "a.button",
      {
        href: `#zones?${new URLSearchParams({ camera: id })}`,
        "aria-current": id === shown && "true",
      },
      id,
    ),
  );
  const tools = h(
    "span.row.push",
    button("Add zone", () => editor.begin("zones")),
    button("Add mask", () => editor.begin("masks")),
    button("Set way in", () => editor.begin("directions")),
  );
  return h(
    "div.stack",
    tabs.length > 1 && h("div.row", tabs),
    h(
      "div.split.editor",
      panel(shown, tools, editor.picture.element, editor.hint),
      panel("Shapes", null, editor.list),
    ),
  );
}
