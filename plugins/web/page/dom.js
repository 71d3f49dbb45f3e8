// Builds elements. Strings only ever become text nodes, so nothing that users wrote is markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

// Replaces the children; null, false and empty text are left out.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// h("p.note.small", {title: "..."}, children); the attributes may be left out.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return build(document.createElement(tag), { class: classes.join(" "), ...attributes }, rest);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const ICONS = {
  live: "M3 7h12v10H3zM15 11l6-3v8l-6-3",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20",
  watchlists: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  zones: "M4 19L7 6l12-2 1 12z",
  pipeline: "M3 12h4l3-7 4 14 3-7h4",
  bell: "M6 16v-5a6 6 0 0 1 12 0v5l2 2H4zM10 21h4",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  close: "M6 6l12 12M18 6L6 18",
};

export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );

export const empty = (name, title, ...text) =>
  h("div.empty", icon(name), h("h3", title), h("p", text));

export const field = (label, control) => h("label.field", h("span", label), control);

export const panel = (title, extra, ...children) =>
  h("section.panel", h("header", h("h2", title), extra), children);

export const table = (headings, body) =>
  h(
    "table",
    h(
      "thead",
      h(
        "tr",
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    body,
  );

export function toast(message, kind = "done") {
  const note = h(`p.toast.${kind}`, message);
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), 4000);
}

// Wraps an action so that its failure is shown, in `place` or else as a toast.
export const attempt = (action, place) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  if (place) fill(place);
  try {
    await action(event);
  } catch (error) {
    if (place) fill(place, error.message);
    else toast(error.message, "failed");
  }
};

export const problemPlace = () => h("p.problem", { role: "alert" });

export const button = (label, action, kind = "plain") =>
  h(`button.${kind}`, { type: "button", onclick: attempt(action) }, label);

export function openDialog(title, ...children) {
  const close = h(
    "button.quiet",
    { "aria-label": "Close", onclick: () => dialog.close() },
    icon("close"),
  );
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("header", h("h2", title), close),
    h("div.stack", children),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

// Shows `items` in `parent`, rebuilding only those that changed, so that focus and pictures stay.
export function syncList(parent, items, render) {
  const old = new Map([...parent.children].map((child) => [child.signature, child]));
  const wanted = items.map((item) => {
    const signature = JSON.stringify(item);
    return old.get(signature) ?? Object.assign(render(item), { signature });
  });
  for (const child of old.values()) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, index) => {
    if (parent.children[index] !== child)
      parent.insertBefore(child, parent.children[index] ?? null);
  });
}

// Calls `step` with this pause until `signal` aborts. It rests while nobody can see the page.
export async function repeat(milliseconds, signal, step) {
  while (!signal.aborted) {
    if (!document.hidden) await step().catch(() => {}); // the header shows a lost connection
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
  }
}
