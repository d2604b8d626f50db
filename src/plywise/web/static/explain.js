// The page that steps through a search.

import { ask, byId, download, html, linked, picture, report } from "./common.js";

const form = byId("settings"), fields = form.elements, slider = byId("step"), position = linked();
const SMALLEST_SCALE = 0.55, LARGEST_SCALE = 1.35;
const FOR_TYPED_TREES = ["auto", "alphabeta", "minimax", "expectiminimax"], typed = new URLSearchParams(location.search);
let step = null, isFirst = true, work = new AbortController();

function request() {
  const isTyped = fields.source.value === "tree";
  const checked = (...names) => Object.fromEntries(names.map((name) => [name, fields[name].checked]));
  return {
    ...(isTyped ? { tree: fields.tree.value, root: fields.root.value } : { position, depth: Number(fields.depth.value) }),
    ...checked("ordering", "quiescence", "worksheet"),
    method: fields.method.value,
    fail: fields.fail.value,
    step,
  };
}

function table(id, header, rows) {
  const row = (kind) => (cells) => html("tr", {}, ...cells.map((cell) => html(kind, {}, String(cell))));
  byId(id).replaceChildren(...(rows.length ? [row("th")(header), ...rows.map(row("td"))] : []));
}

function draw(id, text) {
  const drawing = picture(text), area = byId(id), current = drawing.querySelector('[stroke-width="3.5"]');
  const isNew = area.firstChild?.getAttribute("viewBox") !== drawing.getAttribute("viewBox");
  const { width } = drawing.viewBox.baseVal;
  drawing.classList.toggle("fitted", width * SMALLEST_SCALE < area.clientWidth);
  if (drawing.classList.contains("fitted")) drawing.style.maxWidth = `${width * LARGEST_SCALE}px`;
  area.replaceChildren(drawing);
  if (current) current.scrollIntoView({ block: "nearest", inline: "center" });
  else if (isNew) area.scrollLeft = (area.scrollWidth - area.clientWidth) / 2;
}

async function refresh() {
  work.abort();
  const { signal } = (work = new AbortController()), short = (number) => Number(Math.abs(number) < 100 ? number.toPrecision(3) : number.toFixed(1));
  for (const part of form.querySelectorAll("[data-for]")) part.hidden = part.dataset.for !== fields.source.value;
  if (fields.source.value === "tree") {
    if (!FOR_TYPED_TREES.includes(fields.method.value)) fields.method.value = "auto";
    history.replaceState(null, "", `?${new URLSearchParams({ tree: fields.tree.value, root: fields.root.value })}${location.hash}`);
  } else history.replaceState(null, "", location.pathname + location.hash);
  byId("narration").textContent ||= "Searching…";
  const found = await ask("explain", request(), signal).catch((error) => {
    if (!isFirst || !error.message.includes("less depth")) throw error;
    fields.depth.value = 1; // The usual depth is too much for a wide game.
    return ask("explain", request(), signal);
  });
  isFirst = false;
  report(null);
  byId("other").hidden = !(fields.beside.checked && found.counts.minimax);
  draw("picture", found.picture);
  slider.max = found.steps;
  slider.value = step ?? found.steps;
  const isOver = step === null || step >= found.steps, isBlank = fields.worksheet.checked;
  byId("narration").textContent = isBlank ? "" : isOver ? `The root is worth ${short(found.value)}.` : `Step ${step} of ${found.steps}. ${found.narration}`;
  table("counts", ["Method", "Nodes", "Leaves read"], Object.entries(isBlank ? {} : found.counts).map(
    ([method, count]) => [method, count?.nodes ?? "too many", count?.leaves || ""]));
  table("features", ["Feature at the root", "Value", "Weight", "Worth"], Object.entries(found.features).map(
    ([name, [value, weight]]) => [name, short(value), short(weight), short(value * weight)]));
  if (!byId("other").hidden) draw("other", (await ask("explain", { ...request(), method: "minimax", step: null }, signal)).picture);
}

function goTo(wanted) {
  step = wanted === null ? null : Math.max(0, Math.min(wanted, slider.max));
  refresh().catch((error) => {
    if (error.name !== "AbortError") for (const id of ["narration", "counts"]) byId(id).replaceChildren();
    report(error);
  });
}

const now = () => step ?? Number(slider.max);
const moves = { first: () => 0, back: () => now() - 1, forward: () => now() + 1, last: () => null };
for (const [id, wanted] of Object.entries(moves)) byId(id).addEventListener("click", () => goTo(wanted()));
addEventListener("keydown", (event) => {
  const id = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last" }[event.key];
  if (id && !event.target.matches("input, select")) byId(id).click();
});
slider.addEventListener("input", () => goTo(Number(slider.value)));
form.addEventListener("change", () => goTo(null));
form.addEventListener("submit", (event) => event.preventDefault());
for (const button of document.querySelectorAll("[data-format]")) {
  const { format } = button.dataset;
  button.addEventListener("click", () => ask("explain", { ...request(), format })
    .then((found) => download(`search.${format === "text" ? "txt" : format}`, found.picture), report));
}

byId("to-board").href = `./${location.hash}`;
fields.source.options[0].disabled = !position;
for (const name of ["tree", "root"]) fields[name].value = typed.get(name) ?? fields[name].value;
fields.source.value = position && !typed.has("tree") ? "position" : "tree";
goTo(null);
