// One visit or alert in full, and the rows and tables that lead to it.
import { address, path, send, site } from "./api.js";
import { attempt, button, field, h, openDialog, problemPlace, toast } from "./dom.js";
import { acknowledge, amend } from "./events.js";
import {
  counted,
  crop,
  duration,
  heading,
  joined,
  listTags,
  percent,
  plate,
  when,
} from "./format.js";
import { Picture } from "./picture.js";

export const historyLink = (text) => `#search?${new URLSearchParams({ exact: text })}`;

function bestPicture(event) {
  const picture = new Picture(`The best picture of ${event.plate}`);
  picture.image.onload = () => {
    picture.setFrameSize(picture.image.naturalWidth, picture.image.naturalHeight);
    if (event.box) picture.drawPlates([event]);
  };
  picture.image.onerror = () =>
    picture.element.replaceWith(h("p.faint", "Its picture is no longer kept."));
  picture.image.src = address(event.frame);
  return picture.element;
}

function facts(event) {
  const stay = (new Date(event.last_seen) - new Date(event.first_seen)) / 1000;
  const rows = Object.entries({
    Time: when(event.time),
    Camera: event.camera,
    Confidence: percent(event.confidence),
    Seen: event.frames && joined(duration(stay), counted(event.frames, "frame")),
    Zone: event.zone,
    Direction: heading(event),
    "First read as": event.original_plate,
    "Listed as": event.entry && `${event.entry} (${event.match} match)`,
    Note: event.note,
    Acknowledged: event.acknowledged && when(event.acknowledged),
  }).concat(Object.entries(JSON.parse(event.details || "{}")));
  return h(
    "dl.facts",
    rows.map(
      ([name, value]) =>
        value && h(value.length > 30 ? "div.long" : "div", h("dt", name), h("dd", String(value))),
    ),
  );
}

function correctionForm(event, done) {
  const input = h("input.code", {
    name: "plate",
    value: event.plate,
    required: true,
    autocomplete: "off",
  });
  const problem = problemPlace();
  const submit = async () => {
    done(amend(await send("PUT", path`/api/visits/${event.id}/plate`, { plate: input.value })));
    toast("Plate corrected. The first reading is kept.");
  };
  return h(
    "form.correction",
    { onsubmit: attempt(submit, problem) },
    h("div.row", field("Misread? Type the right plate", input), h("button", "Correct")),
    problem,
  );
}

// `onchange` is given the event as it is after a correction or an acknowledgement.
export function showDetails(event, onchange = () => {}) {
  const isAlert = event.event === "alert";
  const done = (changes) => {
    dialog.close();
    onchange({ ...event, ...changes });
  };
  const dialog = openDialog(
    isAlert ? "Alert" : "Visit",
    h("div.row.middle", crop(event), plate(event.plate), listTags(event)),
    event.frame && bestPicture(event),
    facts(event),
    site.archive && event.event === "visit" && correctionForm(event, done),
    h(
      "div.row",
      isAlert &&
        !event.acknowledged &&
        button("Acknowledge", async () => done(await acknowledge(event)), "primary"),
      site.archive &&
        event.plate &&
        h("a.button", { href: historyLink(event.plate) }, "All visits of this plate"),
      event.frame &&
        h("a.button", { href: address(event.frame), target: "_blank" }, "Open the picture"),
    ),
  );
}

// A list item that opens its event. `extra` goes at its end.
export function eventItem(event, extra, onchange) {
  const stays = event.event === "sighting" || event.event === "correction";
  return h(
    "li.event",
    h(
      "button.opener",
      { type: "button", onclick: () => showDetails(event, onchange) },
      crop(event),
      h(
        "span.words",
        h(
          "span.row.middle",
          plate(event.plate),
          listTags(event),
          stays && h("span.tag.good", "in view"),
          event.original_plate && h("span.tag", "corrected"),
          (event.found === "possible" || event.match === "possible") &&
            h("span.tag.warn", "possible"),
        ),
        event.note && h("span.note", event.note),
        h(
          "span.faint",
          joined(event.camera, when(event.time), heading(event), percent(event.confidence)),
        ),
      ),
    ),
    extra,
  );
}
