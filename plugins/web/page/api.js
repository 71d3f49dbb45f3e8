// Calls to the server. Addresses are relative, so the page also works under a proxy's folder.

// A template tag: each value stays one part of the path.
export const path = (texts, ...values) =>
  String.raw(texts, ...values.map((value) => encodeURIComponent(value)));

export function address(absolute, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `.${absolute}${String(query) ? "?" : ""}${query}`;
}

const PATIENCE = 30000; // longer than any search may take

export async function request(absolute, parameters, options = {}) {
  const headers = { "X-Vigil-Page": "1", ...options.headers };
  const signal = options.body instanceof Blob ? null : AbortSignal.timeout(PATIENCE);
  const url = address(absolute, parameters);
  const response = await fetch(url, { ...options, headers, signal }).catch(() => {
    throw new Error("Vigil does not answer.");
  });
  if (response.status === 401) dispatchEvent(new Event("locked"));
  if (response.status < 400) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error), { status: response.status });
}

export const get = async (absolute, parameters) => (await request(absolute, parameters)).json();

export async function send(method, absolute, content, parameters) {
  const body = content instanceof Blob ? content : JSON.stringify(content);
  return (await request(absolute, parameters, { method, body })).json();
}

// What this server has: `live`, `archive` and `zones`.
export const site = {};
