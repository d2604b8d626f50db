// The page that steps through a search.

import { ask, byId, download, html, linked, picture, report } from "./common.js";

const form = byId("settings"), fields = form.elements, slider = byId("step"), position = linked();
const SMALLEST_SCALE = 0.55, LARGEST_SCALE = 1.35;
const FOR_TYPED_TREES = ["auto", "alphabeta", "minimax", "expectiminimax"], typed = new URLSearchParams(location.search);
const SUFFIXES = { text: "txt", tikz: "tex" };
let step = null, folds = {}, isFirst = true, work = new AbortController();

// The fields that are hidden have no say.
function request() {
  const value = (name) => (fields[name].closest("[hidden]") ? undefined : fields[name].type === "checkbox" ? fields[name].checked : Number(fields[name].value) || fields[name].value || undefined);
  const given = ["root", "nodes", "ordering", "quiescence", "deepening", "table", "worksheet", "boards", "branches", "method", "fail"];
  return {
    ...(fields.source.value === "tree" ? { tree: fields.tree.value } : { position, depth: Number(fields.depth.value) }),
    ...Object.fromEntries(given.map((name) => [name, value(name)])),
    step,
    folds,
  };
}

function showFields() {
  const simulates = ["uct", "mcts"].includes(fields.method.value);
  const now = [fields.source.value, simulates ? "playouts" : "depth", (simulates || !fields.worksheet.checked) && "answers"];
  for (const part of form.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.split(" ").every((each) => now.includes(each));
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
  if (fields.source.value === "tree") {
    if (!FOR_TYPED_TREES.includes(fields.method.value)) fields.method.value = "auto";
    history.replaceState(null, "", `?${new URLSearchParams({ tree: fields.tree.value, root: fields.root.value })}${location.hash}`);
  } else history.replaceState(null, "", location.pathname + location.hash);
  showFields();
  const asked = () => ({ ...request(), narrates: false });
  byId("narration").textContent ||= "Searching…";
  const found = await ask("explain", asked(), signal).catch((error) => {
    if (!isFirst || !error.message.includes("less depth")) throw error;
    fields.depth.value = 1; // The usual depth is too much for a wide game.
    return ask("explain", asked(), signal);
  });
  isFirst = false;
  report(null);
  byId("other").hidden = !(fields.beside.checked && found.counts.minimax);
  draw("picture", found.picture);
  slider.max = found.steps;
  slider.value = step ?? found.steps;
  const isOver = step === null || step >= found.steps, isBlank = request().worksheet;
  byId("narration").textContent = isBlank ? "" : isOver ? `The root is worth ${short(found.value)}.` : `Step ${step} of ${found.steps}. ${found.narration}`;
  table("counts", ["Method", "Nodes", "Leaves read"], Object.entries(isBlank ? {} : found.counts).map(
    ([method, count]) => [method, count?.nodes ?? "too many", count?.leaves || ""]));
  table("features", ["Feature at the root", "Value", "Weight", "Worth"], Object.entries(found.features).map(
    ([name, [value, weight]]) => [name, short(value), short(weight), short(value * weight)]));
  if (!byId("other").hidden) draw("other", (await ask("explain", { ...request(), method: "minimax", step: null, folds: {} }, signal)).picture);
}

function goTo(wanted) {
  step = wanted === null ? null : Math.max(0, Math.min(wanted, slider.max));
  refresh().catch((error) => {
    if (error.name !== "AbortError") for (const id of ["narration", "counts"]) byId(id).replaceChildren();
    report(error);
  });
}

async function save(format) {
  const asked = request(), { picture: text } = await ask("explain", { ...asked, format, ...(["text", "dot"].includes(format) && { boards: false }) });
  const name = asked.worksheet ? "worksheet" : step === null ? "key" : `step-${step}`;
  download(`search-${name}.${SUFFIXES[format] ?? format}`, ["pdf", "png"].includes(format) ? Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)) : text);
}

const now = () => step ?? Number(slider.max);
const moves = { first: () => 0, back: () => now() - 1, forward: () => now() + 1, last: () => null };
for (const [id, wanted] of Object.entries(moves)) byId(id).addEventListener("click", () => goTo(wanted()));
addEventListener("keydown", (event) => {
  const id = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last" }[event.key];
  if (id && !event.target.matches("input, select")) byId(id).click();
});
slider.addEventListener("input", () => goTo(Number(slider.value)));
form.addEventListener("change", (event) => {
  const isSameSearch = ["boards", "branches", "beside"].includes(event.target.name);
  if (event.target.name !== "boards") folds = {};
  goTo(isSameSearch ? step : null);
});
byId("picture").addEventListener("click", (event) => {
  const fold = event.target.closest("[data-fold]")?.dataset.fold;
  if (fold === undefined) return;
  folds = { ...folds, [fold.replace("+", "")]: !fold.startsWith("+") };
  goTo(step);
});
form.addEventListener("submit", (event) => event.preventDefault());
for (const button of document.querySelectorAll("[data-format]")) {
  const { format } = button.dataset;
  button.addEventListener("click", () => save(format).catch(report));
}

byId("to-board").href = `./${location.hash}`;
fields.source.options[0].disabled = !position;
for (const name of ["tree", "root"]) fields[name].value = typed.get(name) ?? fields[name].value;
fields.source.value = position && !typed.has("tree") ? "position" : "tree";
goTo(null);
