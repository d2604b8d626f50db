// The board's page: what each click asks for, and what goes on by itself.

import { Board } from "./board.js";
import { atTable, faceUp, opened, playedOn, positionOf, seated, started, undone } from "./changes.js";
import { ask, byId, download, html, linked, report, stream } from "./common.js";
import { CHANCE, isUnderWay, keep, kept, request, totalsAfter } from "./model.js";
import { draw, drawRecord, mayMove, nextAtScreen } from "./page.js";
import { askForOptions, chooseAmong, isPerson, showLinks } from "./setup.js";

const PACE_MS = 350, WATCH_MS = 1000, ANALYSIS_SECONDS = 8;
let offers = [], model = null, work = new AbortController(), isStalled = false, watched = {};

const offerOf = (game) => offers.find(({ name }) => name === game) ?? { name: game };
const board = new Board(byId("board"), byId("buttons"), { onMove: play, onText: playText, onStone: overrule });
const show = () => model && draw(model, offerOf(model.game), board, model.isLive && !isStalled, { go, changeSeat });

// `next` gives a model. It becomes the page's once the server has drawn its position, and else nothing changes.
async function change(next, { isNew = false, isOwn = true, retry = () => change(next, { isNew }) } = {}) {
  work.abort();
  const { signal } = (work = new AbortController());
  board.canMove = false;
  try {
    const wanted = await next(signal);
    if (wanted) {
      const position = await positionOf(wanted, wanted.here, signal);
      signal.throwIfAborted();
      adopt(wanted, position, isNew);
    }
    if (isOwn) report(null);
    isStalled = false;
  } catch (error) {
    if (signal.aborted) return true;
    report(error, retry);
    isStalled = !isOwn;
    carryOn(signal);
    return false;
  }
  carryOn(signal);
  return true;
}

function adopt({ dropped, ...wanted }, position, isNew) {
  const { here, viewer } = wanted;
  if (dropped) dropped.parent.children = dropped.parent.children.filter((child) => child !== dropped);
  if (position.last && "move" in position.last) here.name = position.last.name; // It may say how the move turned out.
  Object.assign(here, { position, revealed: position.last?.revealed }).attach();
  if (position.payoffs && viewer !== null && !wanted.table) wanted.result = position.payoffs[viewer];
  keep(wanted, isNew && model !== null);
  model = wanted;
}

// Dice, engines, a table's news and analysis. A failure here stops them until the next click.
function carryOn(signal) {
  show();
  if (!model || isStalled) return;
  const { here, seats, table, isLive } = model, retry = () => change(() => model);
  const follow = (job) => job.then((next) => !signal.aborted && next && change(() => next, { isOwn: false, retry }), (error) => {
    if (signal.aborted) return;
    isStalled = true;
    report(error, retry);
    show();
  });
  if (table) follow(atTable(model, offers, { version: table.version }, signal).then((next) => quietly(next, signal)));
  else if (isLive && !here.position.payoffs && !isPerson(seats[here.position.mover])) follow(reply(model, signal));
  if (byId("analyse").checked) [analyse, review].forEach((job) => follow(job(model, signal)));
}

// With no news the page is left alone, since a move may be half chosen.
async function quietly(next, signal) {
  while (String(next.table.version) === String(model.table.version)) next = await atTable(model, offers, { version: model.table.version }, signal);
  return next;
}

async function reply(now, signal) {
  const { here, seats } = now, { mover } = here.position, isDealing = mover === CHANCE && here.mover === CHANCE && offerOf(now.game).hides;
  const pause = new Promise((resolve) => setTimeout(resolve, isDealing ? 0 : PACE_MS));
  const child = here.child(await ask("choose", { ...request(now, here), ...seats[mover] }, signal));
  await pause;
  return { ...now, here: child, latest: child };
}

async function analyse(now, signal) {
  const node = now.here;
  if (node.analysis?.is_final) return;
  for await (const found of stream("analyse", { ...request(now, node), seconds: ANALYSIS_SECONDS }, signal)) {
    if (found.is_final || !(found.nodes < node.analysis?.nodes)) node.analysis = found;
    drawRecord(model, offerOf(model.game), board, go);
  }
}

async function review(now, signal) {
  for (const node of now.here.end.path.slice(1).reverse().filter((each) => !each.review)) {
    node.review = await ask("review", request(now, node), signal);
    drawRecord(model, offerOf(model.game), board, go);
  }
}

// Looking back does not disturb the game: dice and engines wait.
function go(here) {
  change(() => ({ ...model, here, isLive: Boolean(model.table) || (model.viewer !== null && here === model.latest) }));
}

function play({ move, name }) {
  if (model.table) return change((signal) => atTable(model, offers, { move, version: model.table.version }, signal));
  return change((signal) => playedOn(model, model.here, { move, name }, signal));
}

function playText(move) {
  if (model.table) return play({ move });
  const read = async (signal) => (await ask("position", { ...request(model, model.here), moves: [...model.here.moves, move] }, signal)).last;
  return change(async (signal) => playedOn(model, model.here, await read(signal), signal));
}

function overrule(spot) {
  const { here, table } = model, overruled = [...(here.overruled ?? []), spot];
  if (table) return;
  change(async (signal) => {
    const position = await ask("position", { ...request(model, here), overruled }, signal);
    Object.assign(here, { overruled, position: { ...position, turned: here.position.turned } });
    return model;
  });
}

function start(game, parts = {}) {
  return change((signal) => started(offerOf(game), { seats: model?.seats ?? [], ...parts }, signal), { isNew: true });
}

const again = (parts) => start(model.game, { options: model.options, ...(!model.table && { totals: totalsAfter(model) }), ...parts });

// A hidden game is dealt to its people, so other people need another deal.
function changeSeat(seat, changes) {
  const seats = model.seats.map((own, n) => (n === seat ? { ...own, ...changes } : own));
  const isOthers = "player" in changes && [seats, model.seats].some((each) => isPerson(each[seat]));
  if (!model.table && (!offerOf(model.game).hides || !isOthers || model.record)) {
    const isLive = !model.record && (model.viewer === null || model.here === model.latest);
    return change(() => ({ ...model, seats, isLive }));
  }
  if (isUnderWay(model) && !confirm("This deals a new game, and ends the one that you are playing.")) return show();
  again({ seats, yours: seat });
}

async function save() {
  const { format } = offerOf(model.game), whole = model.viewer === null ? { ...model, table: null } : await faceUp(model), { root, record } = whole;
  const variations = root.all.filter((node) => !node.children.length && !node.isRecorded && node !== root.end).map((node) => node.moves);
  download(`${model.game}.${format}`, (await ask("save", { ...request(whole, root.end), format, source: record?.source, variations })).text);
}

async function hint() {
  const node = model.here, { name } = await ask("choose", { ...request(model, node), level: 7 }, work.signal);
  if (node !== model.here) return;
  byId("status").textContent = `Hint: ${name}`;
  board.annotate(board.values, name);
}

// At one screen, whoever was looking keeps it, and a cover stays up.
async function invite() {
  if (!model.table && !(await change((signal) => seated(model, offerOf(model.game), true, signal), { isNew: true }))) return;
  const { table } = model;
  if (!table || !(await showLinks(table.keys, !table.isShared)) || table.isShared) return;
  change(() => ({ ...model, table: { ...model.table, home: model.table.seat, isShared: true } }));
}

// What was kept for this address, or else what the address itself says.
async function restored(signal) {
  const key = new URLSearchParams(location.hash.slice(1)).get("table"), link = linked();
  const found = kept(key || link ? location.hash : null), isOffered = offers.some(({ name }) => name === found?.game);
  if (found?.table && isOffered) return atTable(found, offers, {}, signal);
  if (key) return atTable({ table: { keys: { guest: key }, seat: "guest", isShared: true } }, offers, {}, signal);
  return isOffered ? found : started(offerOf(link?.game ?? offers[0].name), { seats: model?.seats ?? [], ...link }, signal);
}

// If that cannot be shown, its error stays up over a new game.
async function load() {
  const complaint = linked()?.complaint, game = offers.find(({ name }) => name === linked()?.game) ?? offers[0];
  if (!(await change(restored)) && !model) await change((signal) => started(game, { seats: [] }, signal), { isOwn: false, retry: load });
  if (complaint) report(new Error(complaint));
}

// After an edit to the rules the game goes on, unless its moves are no longer legal.
async function watch() {
  const { name, is_file } = offerOf(model?.game ?? linked()?.game ?? offers[0].name);
  if (!is_file || document.hidden || model?.table) return;
  const { version } = await ask(`games/${encodeURIComponent(name)}/version`), isEdited = watched.name === name && watched.version !== version;
  watched = { name, version };
  if (!isEdited) return;
  offers = await ask("games");
  if (!model) return load();
  const works = (node) => ask("position", request(model, node)).then(() => true, () => false);
  if (!(await works(model.here)) && (await works(model.root))) return again();
  change(async (signal) => {
    const position = await ask("position", request(model, model.here), signal);
    for (const node of model.root.all) Object.assign(node, { position: node === model.here ? position : null, analysis: null, review: null });
    return model;
  });
}

const actions = {
  new: () => (model.table?.faceUp ? change((signal) => atTable(model, offers, { again: true, version: model.table.version }, signal)) : again()),
  swap: () => again({ seats: [model.seats.at(-1), ...model.seats.slice(0, -1)] }),
  undo: () => change((signal) => undone(model, signal)),
  hint,
  resume: () => change((signal) => playedOn(model, model.here, null, signal)),
  pass: () => change(() => ({ ...model, table: { ...model.table, isCovered: true } })),
  uncover: () => change((signal) => atTable({ ...model, here: model.latest, table: { ...model.table, seat: nextAtScreen(model) ?? model.table.seat, isCovered: false } }, offers, {}, signal)),
  invite,
  "face-up": () => change((signal) => faceUp(model, signal), { isNew: true }),
  first: () => go(model.root),
  back: () => go(model.here.parent),
  forward: () => go(model.here.children[0]),
  last: () => go(model.here.end),
  load: () => byId("file").click(),
  save,
  "show-options": () => askForOptions(offerOf(model.game), model.options, (options) => start(model.game, { options })),
};
const KEYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", u: "undo", h: "hint", a: "analyse" };

for (const [id, action] of Object.entries(actions)) {
  const click = async () => {
    try {
      if (model) await action();
    } catch (error) {
      report(error, () => report(null) ?? click());
    }
  };
  byId(id).addEventListener("click", click);
}
addEventListener("keydown", (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select, dialog *")) return;
  event.preventDefault();
  byId(KEYS[event.key]).click();
});
addEventListener("hashchange", () => offers.length && load());
byId("game").addEventListener("change", (event) => start(event.target.value));
byId("analyse").addEventListener("change", () => model && change(() => model));
byId("typed").addEventListener("submit", async (event) => {
  event.preventDefault();
  const input = event.target.elements.move, move = input.value.trim();
  if (!model || !mayMove(model)) return report(new Error("It is not your turn."));
  if (await playText(move)) input.value = "";
});
byId("file").addEventListener("change", async (event) => {
  const file = new File([await event.target.files[0].arrayBuffer()], event.target.files[0].name);
  event.target.value = "";
  change((signal) => opened(file, model?.game ?? "", offers, model?.seats ?? [], chooseAmong, signal), { isNew: true });
});

async function begin() {
  try {
    offers = await ask("games");
  } catch (error) {
    return report(error, begin);
  }
  byId("game").replaceChildren(...offers.map(({ name }) => html("option", {}, name)));
  setInterval(() => watch().catch(() => {}), WATCH_MS); // The next click will say what is wrong.
  watch().catch(() => {});
  load();
}

begin();
