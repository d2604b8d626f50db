// Drawing the page from its model.

import { byId, picture } from "./common.js";
import { CHANCE, linkOf, people, totalsAfter } from "./model.js";
import { isPerson, showSeats } from "./setup.js";
import { chart, moveList } from "./variations.js";

// Whether somebody at this page may move in the position shown.
export function mayMove({ here, latest, seats, isLive, table }) {
  const { mover } = here.position;
  if (!table) return !isLive || isPerson(seats[mover]);
  return here === latest && mover === table.seat;
}

// The seat that this screen is to be handed to, or null.
export function nextAtScreen({ latest, table }) {
  const mover = latest.position?.mover;
  return table && !table.isShared && mover !== table.seat && mover in table.keys ? mover : null;
}

function verdict(model, payoffs) {
  const best = Math.max(...payoffs), winners = [...payoffs.keys()].filter((seat) => payoffs[seat] === best);
  const scores = payoffs.every((each) => Math.abs(each) <= 1) ? "" : ` (${payoffs.join(", ")})`;
  if (payoffs.length === 1) return `The game is over. Payoff: ${payoffs[0]}`;
  if (winners.length > 1) return (winners.length === payoffs.length ? "A draw" : "The game is over") + scores;
  const yours = model.record ? [] : model.table?.isShared ? [model.table.seat] : people(model);
  return (String(yours) === String(winners) ? "You win" : `Player ${winners[0] + 1} wins`) + scores;
}

function status(model, offer, isMoving) {
  const { here } = model, { mover, payoffs, moves, dice } = here.position;
  if (payoffs) return verdict(model, payoffs);
  const roll = here.mover === CHANCE && !dice && !offer.hides ? `Chance: ${here.name}. ` : "";
  if (mover === CHANCE) return roll + (isMoving ? offer.hides ? "Dealing…" : "Rolling…" : "Chance is to move");
  if (isMoving && !isPerson(model.seats[mover])) return `${roll}Player ${mover + 1} is thinking…`;
  const mustPass = moves.length === 1 && /^pass$/i.test(moves[0].name);
  return `${roll}Player ${mover + 1} ${mustPass ? "has no move, and must pass" : "to move"}`;
}

// With hidden information one game says little, so a person's payoffs are added up.
function total(model) {
  const { sum, games, abandoned } = model.result === null ? model.totals : totalsAfter(model);
  if (!games && !abandoned) return "";
  const given = abandoned ? `, and ${abandoned} given up` : "";
  return `Your total: ${sum > 0 ? "+" : ""}${Number(sum.toFixed(2))} in ${games} game${games === 1 ? "" : "s"}${given}`;
}

function firstPly({ options }, offer) {
  if (offer.format !== "pgn") return null;
  const [, side, , , , number] = String(options.position ?? "").trim().split(/\s+/);
  return 2 * ((Number(number) || 1) - 1) + (side === "b");
}

function say(id, text) {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}

export function drawRecord(model, offer, board, go) {
  const { root, here } = model, isOn = byId("analyse").checked, found = isOn ? here.analysis : null, list = byId("moves");
  list.replaceChildren(...(model.table?.isCovered ? [] : moveList(root, here, go, firstPly(model, offer))));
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

function drawButtons(model, offer, isMoving) {
  const { here, latest, table, viewer, seats } = model, { mover, payoffs } = here.position;
  const isOver = model.result !== null || Boolean(latest.position?.payoffs), isHidden = viewer !== null;
  const shown = {
    resume: !isMoving && !payoffs && !table && !isPerson(seats[mover]),
    swap: isHidden && isOver && !table,
    "face-up": isHidden && isOver,
    pass: nextAtScreen(model) !== null && !table.isCovered,
    invite: table ? Object.keys(table.keys).length > 1 : people(model).length > 1 && !model.record && !offer.hides,
    "to-tree": !table && !isHidden,
  };
  const enabled = {
    new: !table?.isShared || isOver,
    undo: here.parent && !table,
    hint: !payoffs && mover !== CHANCE && !table && !(isHidden && mover !== viewer),
    analyse: !offer.hides && !table,
    save: !isHidden || isOver,
    first: here.parent,
    back: here.parent,
    forward: here.children.length,
    last: here.children.length,
  };
  for (const [id, is] of Object.entries(shown)) byId(id).hidden = !is;
  for (const [id, is] of Object.entries(enabled)) byId(id).disabled = !is;
  byId("analyse").checked &&= enabled.analyse;
}

// `isMoving` says whether dice and engines are at work: after a failure they are not.
export function draw(model, offer, board, isMoving, { go, changeSeat }) {
  const { here, table } = model, { position } = here, isCovered = Boolean(table?.isCovered);
  document.title = `${model.game} · Plywise`;
  byId("game").value = model.game;
  byId("to-tree").href = `explain.html${linkOf(model)}`;
  byId("status").replaceChildren(position.dice && !isCovered ? picture(position.dice) : "", status(model, offer, isMoving));
  // A roll should not hide the move before it.
  if (here.mover === CHANCE && position.board?.last.length === 0) position.board.last = here.parent.position?.board?.last ?? [];
  say("caption", isCovered ? "" : (position.board?.caption ?? "") + (position.board?.dead && !table ? ". Click a chain to mark it dead or alive." : ""));
  say("title", model.record?.title);
  say("comment", here.comment);
  say("total", isCovered ? "" : total(model));
  byId("cover").hidden = !isCovered;
  byId("board").hidden = isCovered;
  byId("uncover").textContent = `I am Player ${(nextAtScreen(model) ?? table?.seat) + 1}`;
  drawButtons(model, offer, isMoving);
  const seats = model.seats.map((own, seat) => (table?.isShared && isPerson(own) ? { ...own, player: seat === table.seat ? "person" : "friend" } : own));
  showSeats(seats, offer, position, Boolean(table?.isShared), changeSeat);
  board.show(isCovered ? { ...position, board: null, layout: null, text: "" } : position, mayMove(model) && !isCovered);
  drawRecord(model, offer, board, go);
}
