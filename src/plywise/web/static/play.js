// The board's page. Going to a position cancels all that was being done for the last one.

import { Board } from "./board.js";
import { ask, byId, download, html, linked, linkTo, picture, report, stream } from "./common.js";
import { askForOptions, PERSON, Seats } from "./setup.js";
import { chart, moveList, Node } from "./variations.js";

const CHANCE = -1, PACE_MS = 350, WATCH_MS = 1000, ANALYSIS_SECONDS = 8, REVIEW_SECONDS = 0.15;
let offers = [], setup = { game: "", options: {} }, root = new Node(), here = root, latest = root;
let work = new AbortController(), isLive = true, version = null, dealtTo = null, seatCount = 2;
const results = new Map();

const board = new Board(byId("board"), byId("buttons"), ({ move, name }) => playOn(here, move, name));
const seats = new Seats((seat) => {
  if (offer()?.hides) seats.keepOnePerson(seat);
  viewer() === dealtTo ? playOn(here) : start(setup);
});
// With hidden information a game is dealt to one seat, and the server shows only what that may see.
const viewer = () => (offer()?.hides ? seats.person(seatCount) : null);
const request = (node) => ({ ...setup, moves: node.moves, seat: dealtTo, face_up: dealtTo === null });
const isPersons = (node) => (node.position?.mover ?? CHANCE) >= 0 && seats.at(node.position.mover).player === PERSON;
const offer = () => offers.find((each) => each.name === setup.game);
const guarded = (job) => (...given) => job(...given).catch(report);

function verdict(payoffs) {
  const best = Math.max(...payoffs), winners = [...payoffs.keys()].filter((seat) => payoffs[seat] === best);
  const scores = payoffs.every((each) => Math.abs(each) <= 1) ? "" : ` (${payoffs.join(", ")})`;
  if (payoffs.length === 1) return `The game is over. Payoff: ${payoffs[0]}`;
  if (winners.length > 1) return (winners.length === payoffs.length ? "A draw" : "The game is over") + scores;
  const people = [...payoffs.keys()].filter((seat) => seats.at(seat).player === PERSON);
  return (String(people) === String(winners) ? "You win" : `Player ${winners[0] + 1} wins`) + scores;
}

function status({ mover, payoffs }) {
  if (payoffs) return verdict(payoffs);
  const roll = here.parent?.position?.mover === CHANCE && !here.position.dice && dealtTo === null ? `Chance: ${here.name}. ` : "";
  if (mover === CHANCE) return roll + (isLive ? offer()?.hides ? "Dealing…" : "Rolling…" : "Chance is to move");
  return `${roll}Player ${mover + 1} ${isLive && !isPersons(here) ? "is thinking…" : "to move"}`;
}

function showRecord() {
  const isOn = byId("analyse").checked, found = isOn ? here.analysis : null, list = byId("moves");
  list.replaceChildren(...moveList(root, here, go));
  list.scrollTop = (list.querySelector(".here")?.offsetTop ?? 0) - list.clientHeight / 2;
  for (const id of ["bar", "line", "effort", "chart"]) byId(id).toggleAttribute("hidden", !isOn);
  byId("chart").replaceChildren(...chart(here.end.path, here, go));
  byId("value").textContent = found?.moves.length ? `Player ${Math.max(here.position.mover, 0) + 1}: ${found.text}` : "";
  byId("line").textContent = found?.line.length ? `Best: ${found.line.join("  ")}` : "\u00a0";
  byId("effort").textContent = !found ? "Analysing…" : found.is_final ? "Solved" : `${found.method}, depth ${found.depth}, ${found.nodes.toLocaleString()} nodes`;
  const bar = byId("bar"), [first, second] = here.position.colours;
  bar.style.background = second ?? "";
  bar.firstChild.style.background = first;
  if (found) bar.firstChild.style.height = `${100 * found.shares[0]}%`;
  bar.setAttribute("aria-valuenow", found?.shares[0] ?? 0.5);
  board.annotate(found?.moves ?? []);
}

// With hidden information one game says little, so a person's payoffs are added up.
function showTotal({ payoffs }) {
  if (payoffs && dealtTo !== null && isLive && !results.has(root)) results.set(root, payoffs[dealtTo]);
  const sum = [...results.values()].reduce((total, each) => total + each, 0);
  byId("total").hidden = !results.size;
  byId("total").textContent = `Your total: ${sum > 0 ? "+" : ""}${sum} in ${results.size} game${results.size > 1 ? "s" : ""}`;
  byId("swap").hidden = dealtTo === null || payoffs === null;
}

function show() {
  const { position } = here, isOver = Boolean(position.payoffs), link = linkTo(request(here));
  history.replaceState(null, "", link);
  byId("to-tree").href = `explain.html${link}`;
  byId("status").replaceChildren(position.dice ? picture(position.dice) : "", status(position));
  const wasRolled = here.parent?.position?.mover === CHANCE; // A roll should not hide the move before it.
  if (wasRolled && position.board?.last.length === 0) position.board.last = here.parent.position.board?.last ?? [];
  byId("caption").textContent = position.board?.caption ?? "";
  byId("resume").hidden = isLive || isOver || isPersons(here);
  byId("hint").disabled = isOver || position.mover === CHANCE;
  for (const id of ["undo", "first", "back"]) byId(id).disabled = !here.parent;
  for (const id of ["forward", "last"]) byId(id).disabled = !here.children.length;
  seatCount = position.colours.length;
  showTotal(position);
  seats.show(position);
  board.show(position, isPersons(here) || !isLive);
  showRecord();
}

async function analyse(node, seconds, signal) {
  node.position ??= await ask("position", request(node), signal);
  for await (const found of stream("analyse", { ...request(node), seconds }, signal)) {
    if (found.is_final || !(found.nodes < node.analysis?.nodes)) node.analysis = found;
    showRecord();
  }
}

async function review(signal) {
  for (const node of here.end.path.reverse()) if (!node.analysis && node !== here) await analyse(node, REVIEW_SECONDS, signal);
}

async function reply(node, signal) {
  const isDealing = node.position.mover === CHANCE && node.parent?.position?.mover === CHANCE && offer()?.hides;
  const pause = new Promise((resolve) => setTimeout(resolve, isDealing ? 0 : PACE_MS));
  const seat = node.position.mover === CHANCE ? {} : seats.at(node.position.mover);
  const { move, name } = await ask("choose", { ...request(node), ...seat }, signal);
  await pause;
  if (!signal.aborted) go(node.child(move, name), true);
}

// Engines and dice move only while the game is `live`, so that looking back does not disturb it.
const go = guarded(async (node, live = false) => {
  work.abort();
  const { signal } = (work = new AbortController());
  board.canMove = false;
  const turned = seats.person(seatCount) === 1;
  if (!node.position || turned !== Boolean(node.turned)) Object.assign(node, { position: await ask("position", { ...request(node), turned }, signal), turned });
  [here, isLive] = [node, live];
  if (live) latest = node;
  report(null);
  show();
  const jobs = [];
  if (isLive && !node.position.payoffs && !isPersons(node)) jobs.push(reply(node, signal));
  if (byId("analyse").checked) jobs.push(review(signal), node.analysis?.is_final || analyse(node, ANALYSIS_SECONDS, signal));
  await Promise.all(jobs);
});

// Going on from an earlier position, a person knows what came later. So what is hidden is dealt anew.
const playOn = guarded(async (node, ...move) => {
  if (dealtTo !== null && node !== latest) {
    const { moves } = await ask("redeal", request(node));
    root.children = [];
    node = moves.reduce((parent, each) => parent.child(each.move, each.name), root);
    const known = (each) => ask("position", request(each)).then((position) => (each.position = position));
    await Promise.all(node.path.map(known));
  }
  await go(move.length ? node.child(...move) : node, true);
});

const start = guarded(async ({ game, options = {}, moves = [], complaint }, live = !moves.length) => {
  work.abort();
  const { signal } = (work = new AbortController());
  const hides = offers.find((each) => each.name === game)?.hides;
  if (hides) seats.fit((seatCount = (await ask("seats", { game, options }, signal)).seats));
  if (game !== setup.game) {
    version = null;
    results.clear();
    history.replaceState(null, "", linkTo({ game, options, moves }));
    for (const id of ["board", "buttons", "caption", "status", "moves"]) byId(id).replaceChildren();
  }
  if (!hides && game !== setup.game) seatCount = 2; // Until its first position says.
  setup = { game, options };
  seats.suit(offer());
  if (offer()?.hides) seats.keepOnePerson(viewer());
  dealtTo = viewer();
  byId("analyse").disabled = Boolean(offer()?.hides);
  byId("analyse").checked &&= !offer()?.hides;
  byId("save").disabled = dealtTo !== null;
  byId("game").value = game;
  document.title = `${game} · Plywise`;
  here = latest = moves.reduce((node, move) => node.child(move), (root = new Node()));
  await go(here, live);
  if (complaint) report(new Error(complaint));
});

function undo() {
  let node = here.parent;
  const someonePlays = here.position.colours.some((_, seat) => seats.at(seat).player === PERSON);
  while (someonePlays && node?.parent && node.position && !isPersons(node)) node = node.parent;
  if (!node) return;
  if (dealtTo !== null) return playOn(node);
  node.children = node.children.filter((child) => !here.path.includes(child));
  go(node, isPersons(node));
}

const hint = guarded(async () => {
  const node = here, { name } = await ask("choose", { ...request(node), level: 7 }, work.signal);
  if (node !== here) return;
  byId("status").textContent = `Hint: ${name}`;
  board.annotate(board.values, name);
});

const watch = guarded(async () => {
  if (!offer()?.is_file || document.hidden) return;
  const now = (await ask(`games/${encodeURIComponent(setup.game)}/version`)).version, isEdited = version !== null && now !== version;
  version = now;
  if (!isEdited) return;
  offers = await ask("games");
  const stillLegal = await ask("position", request(here)).then(() => true, () => ask("position", request(root)).then(() => false));
  start({ ...setup, moves: stillLegal ? here.moves : [] }, isLive);
});

const actions = {
  new: () => start(setup),
  swap: () => {
    seats.rotate(seatCount);
    start(setup);
  },
  undo,
  hint,
  resume: () => playOn(here),
  first: () => go(root),
  back: () => here.parent && go(here.parent),
  forward: () => here.children.length && go(here.children[0]),
  last: () => go(here.end),
  load: () => byId("file").click(),
  save: guarded(async () => {
    const { format } = offer();
    download(`${setup.game}.${format}`, (await ask("save", { ...request(here.end), format })).text);
  }),
  "show-options": () => askForOptions(offer(), setup.options, (options) => start({ game: setup.game, options })),
};
const KEYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", u: "undo", h: "hint", a: "analyse" };

for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", () => action());
addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select, dialog *")) return;
  event.preventDefault();
  byId(KEYS[event.key]).click();
});
addEventListener("hashchange", guarded(async () => offers.length && linked() && start(linked())));
byId("game").addEventListener("change", (event) => start({ game: event.target.value }));
byId("analyse").addEventListener("change", () => go(here, isLive));
byId("typed").addEventListener("submit", guarded(async (event) => {
  event.preventDefault();
  const input = event.target.elements.move, node = here;
  const { last } = await ask("position", { ...request(node), moves: [...node.moves, input.value.trim()] });
  input.value = "";
  playOn(node, last.move, last.name);
}));
byId("file").addEventListener("change", guarded(async (event) => {
  const bytes = new Uint8Array(await event.target.files[0].arrayBuffer());
  const text = new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes);
  event.target.value = "";
  start(await ask("open", { text: text.includes("\ufffd") ? new TextDecoder("latin1").decode(bytes) : text, game: setup.game }));
}));

guarded(async () => {
  offers = await ask("games");
  byId("game").replaceChildren(...offers.map(({ name }) => html("option", {}, name)));
  setInterval(watch, WATCH_MS);
  start(linked() ?? { game: offers[0].name });
  watch();
})();
