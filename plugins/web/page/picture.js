// A picture with shapes over it, drawn in the frame's own pixels.
import { path, request } from "./api.js";
import { fill, h, repeat, svg } from "./dom.js";

const DRAWN_WIDTH = 1000; // of the overlay's own units, so that sizes suit any frame

export class Picture {
  image = h("img", { alt: "" });
  zoneLayer = svg("g");
  plateLayer = svg("g");
  overlay = svg("svg", {}, this.zoneLayer, this.plateLayer);
  element = h("div.picture", this.image, this.overlay);
  width = DRAWN_WIDTH;
  height = (DRAWN_WIDTH * 9) / 16;
  onresize = () => {};

  constructor(description) {
    this.image.alt = description;
    this.setFrameSize(16, 9);
  }

  setFrameSize(width, height) {
    const drawnHeight = (DRAWN_WIDTH * height) / width;
    const changed = drawnHeight !== this.height;
    this.scale = DRAWN_WIDTH / width;
    this.height = drawnHeight;
    this.element.style.setProperty("--shape", width / height);
    this.overlay.setAttribute("viewBox", `0 0 ${this.width} ${this.height}`);
    if (changed) this.onresize();
  }

  // Zones are in fractions of the frame.
  place = ([x, y]) => [x * this.width, y * this.height];

  drawPlates(plates) {
    fill(
      this.plateLayer,
      plates.map(({ box, plate }) => {
        const [x, y, width, height] = box.map((value) => value * this.scale);
        return [
          svg("rect", {
            class: "box",
            x: x - 3,
            y: y - 3,
            width: width + 6,
            height: height + 6,
            rx: 4,
          }),
          svg(
            "text",
            { class: "box", x: x + width / 2, y: y > 40 ? y - 13 : y + height + 30 },
            plate,
          ),
        ];
      }),
    );
  }

  drawShape(kind, name, points) {
    if (!Array.isArray(points) || !points.length) return null; // a direction may be a word
    const placed = points.map(this.place);
    const [x, y] = placed.at(kind === "directions" ? -1 : 0);
    const label = svg(
      "text",
      {
        x: Math.min(x + 16, this.width - 12 * name.length - 12),
        y: Math.min(y + 28, this.height - 12),
      },
      name,
    );
    if (kind !== "directions")
      return svg("g", { class: kind }, svg("polygon", { points: placed.join(" ") }), label);
    const angle = (Math.atan2(y - placed[0][1], x - placed[0][0]) * 180) / Math.PI;
    return svg(
      "g",
      { class: kind },
      svg("polyline", { points: placed.join(" ") }),
      svg("path", { d: "M-26 -13L0 0L-26 13", transform: `translate(${x} ${y}) rotate(${angle})` }),
      label,
    );
  }

  drawZones(all) {
    fill(
      this.zoneLayer,
      Object.entries(all).map(([kind, shapes]) =>
        Object.entries(shapes).map(([name, points]) => this.drawShape(kind, name, points)),
      ),
    );
  }

  // Asks for the next picture only when the last is shown, so a slow browser just sees fewer.
  follow(camera, milliseconds, signal) {
    let tag = "";
    let inView = true;
    const observer = new IntersectionObserver(
      (changes) => (inView = changes.at(-1).isIntersecting),
    );
    observer.observe(this.element);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      URL.revokeObjectURL(this.image.src);
    });
    repeat(milliseconds, signal, async () => {
      if (!inView) return;
      const width = Math.max(
        320,
        Math.round(this.element.clientWidth * Math.min(devicePixelRatio, 2)),
      );
      const response = await request(
        path`/api/cameras/${camera}/picture`,
        { width },
        { headers: { "If-None-Match": tag } },
      );
      const jpeg = await response.blob();
      if (response.status === 304 || signal.aborted) return;
      const old = this.image.src;
      this.image.src = URL.createObjectURL(jpeg);
      await this.image.decode().finally(() => URL.revokeObjectURL(old));
      tag = response.headers.get("ETag");
      const frame = JSON.parse(response.headers.get("X-Vigil-Frame"));
      this.setFrameSize(frame.width, frame.height);
      this.drawPlates(frame.plates);
    });
  }
}
