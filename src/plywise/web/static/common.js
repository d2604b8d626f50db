// What both pages need: the API, elements, and the position in a link.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

// Strings among the children become text, never markup.
export const html = (name, attributes = {}, ...children) =>
  filled(document.createElement(name), attributes, children);
export const svg = (name, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);

export function picture(text) {
  return document.importNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement, true);
}

async function send(route, body, signal) {
  const posted = body instanceof Blob ? { method: "POST", body } : { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${route}`, { ...(body && posted), signal }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? `The server answered ${response.status}.`);
  return response;
}

export const ask = async (route, body, signal) => (await send(route, body, signal)).json();

export async function* stream(route, body, signal) {
  const reader = (await send(route, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line))) {
      if (message.error) throw new Error(message.error);
      yield message;
    }
  }
}

export function report(error, retry = null) {
  if (error?.name === "AbortError") return;
  byId("error").hidden = !error;
  byId("error").replaceChildren(error?.message ?? "", retry ? html("button", { onclick: retry }, "Try again") : "");
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 1000);
}

export function linkTo({ game, options, moves, seat }) {
  const parts = new URLSearchParams({ game });
  if (Object.keys(options).length) parts.set("options", JSON.stringify(options));
  if (seat !== null) parts.set("seat", seat);
  const arePlain = moves.every((move) => typeof move === "string" && /^[^~[]+$/.test(move));
  if (moves.length) parts.set("moves", arePlain ? moves.join("~") : JSON.stringify(moves));
  return `#${parts}`.replaceAll("%7E", "~");
}

export function linked() {
  const parts = new URLSearchParams(location.hash.slice(1));
  if (!parts.has("game")) return null;
  const moves = parts.get("moves") ?? "[]";
  try {
    return {
      game: parts.get("game"),
      options: JSON.parse(parts.get("options") ?? "{}"),
      moves: moves.startsWith("[") ? JSON.parse(moves) : moves.split("~"),
      ...(parts.has("seat") && { seat: Number(parts.get("seat")) }),
    };
  } catch {
    return { game: parts.get("game"), options: {}, moves: [], complaint: "The link is damaged, so this is a new game." };
  }
}
