// Values for people.
import { address } from "./api.js";
import { h } from "./dom.js";

export const count = (number) => number.toLocaleString();
export const counted = (number, one, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;
export const percent = (share) => (share == null ? "" : `${Math.round(share * 100)}%`);
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const heading = (event) => (event.direction === "unknown" ? null : event.direction);

export function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

// A video with no date starts in 1970, and is better told by its position.
export function when(text) {
  const time = new Date(text);
  if (time >= 0 && time < 86400e3)
    return `${text.slice(11, 19).replace(/^00:/, "")} into the video`;
  if (time.toDateString() === new Date().toDateString()) return time.toLocaleTimeString();
  return time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

export const plate = (text) => h("span.plate", text || "unread");

export const crop = (event) =>
  event.crop
    ? h("img.crop", { src: address(event.crop), alt: "", loading: "lazy" })
    : h("span.crop");

export const listTags = (event) =>
  (event.list ?? event.lists ?? "")
    .split(",")
    .filter(Boolean)
    .map((name) => h("span.tag.bad", name));
