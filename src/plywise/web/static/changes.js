// Each of these asks the server what it must, and gives the model that would follow. None changes the page.

import { ask } from "./common.js";
import { keyOf, newModel, people, request, totalsAfter } from "./model.js";
import { fitted, isPerson } from "./setup.js";
import { Node } from "./variations.js";

const NARROW = 600;
const lineFrom = (entries) => Node.unflatten(entries)[0];

export async function positionOf(model, node, signal) {
  const { table } = model, turned = (table ? table.seat : people(model)[0]) === 1 && !model.record;
  if (node.position?.turned === turned) return node.position;
  const [route, body] = table ? ["glance", { key: keyOf(model), ply: node.ply }] : ["position", request(model, node)];
  return { ...(await ask(route, { ...body, turned, narrow: innerWidth < NARROW }, signal)), turned };
}

export async function started(offer, { options = {}, moves = [], seats, yours, totals, seat }, signal) {
  const game = offer.name, count = (await ask("seats", { game, options }, signal)).seats;
  if (seat < count) [seats, yours] = [Array.from({ length: count }, (_, n) => ({ player: n === seat ? "person" : "auto" })), seat];
  const model = newModel({ game, options, seats: fitted(seats, count, offer, yours), isLive: !moves.length || seat < count, ...(totals && { totals }) });
  if (offer.hides && people(model).length > 1 && !moves.length) return seated(model, offer, false, signal);
  model.viewer = offer.hides && (seat < count || !moves.length) ? people(model)[0] ?? null : null;
  if (!moves.length) return model;
  const { line } = await ask("line", { ...request(model, model.root), moves }, signal), root = lineFrom(line);
  return { ...model, root, here: root.end, latest: root.end };
}

// Going on from an earlier position, a person knows what came later. So what is hidden is dealt anew.
export async function playedOn(model, node, entry, signal) {
  let { root } = model;
  if (model.viewer !== null && node !== model.latest) node = (root = lineFrom((await ask("redeal", request(model, node), signal)).moves)).end;
  const here = entry ? node.child({ mover: model.here.position.mover, ...entry }) : node;
  return { ...model, root, here, latest: here, result: null, isLive: model.isLive || !model.record || !entry };
}

// Back to a person's last choice. Only the end of a line that was played here is deleted.
export function undone(model, signal) {
  const { here, seats } = model;
  if (model.record && (here.isRecorded || here.children.length)) return { ...model, here: here.parent, isLive: false };
  let first = here;
  while (people(model).length && !model.record && first.parent.parent && !isPerson(seats[first.mover])) first = first.parent;
  if (model.viewer !== null) return playedOn(model, first.parent, null, signal);
  const isLive = !model.record && isPerson(seats[first.mover]) && !here.children.length;
  return { ...model, here: first.parent, latest: first.parent, isLive, dropped: here.children.length ? null : first };
}

export async function opened(file, near, offers, seats, choose, signal) {
  const read = (number) => ask(`record?${new URLSearchParams({ file: file.name, game: near, number })}`, file, signal);
  let found = await read(0);
  if (found.titles) {
    const number = await choose(found.titles);
    if (!number) return null;
    found = await read(number);
  }
  const { game, options, title, source, nodes } = found, count = (await ask("seats", { game, options }, signal)).seats;
  const root = lineFrom(nodes.map((node) => ({ ...node, isRecorded: true })));
  return newModel({ game, options, root, seats: fitted(seats, count, offers.find(({ name }) => name === game)), record: { title, source } });
}

export async function faceUp(model, signal) {
  const line = model.table?.faceUp ?? (await ask("reveal", request(model, model.latest), signal)).line;
  const { game, options, seats } = model, root = lineFrom(line.map((entry) => ({ ...entry, isRecorded: true })));
  return newModel({ game, options, seats, root, totals: totalsAfter(model), record: { title: "Face up", source: null } });
}

// The game moves to a table on the server, with a key for each person.
export async function seated(model, offer, isShared, signal) {
  const { game, options, seats } = model, { keys } = await ask("tables", { game, options, seats, moves: model.latest.moves }, signal);
  const seat = Math.max(seats.findIndex(({ player }) => player === "person"), people(model)[0]);
  return atTable({ table: { keys, seat, home: seat, isShared, isCovered: false } }, [offer], {}, signal);
}

// What the table has to say after `deed`. Whoever was looking back stays there.
export async function atTable(model, offers, deed, signal) {
  const found = await ask("table", { key: model.table.keys[model.table.seat], ...deed }, signal), { game, options, seats, seat, version } = found;
  const keys = "guest" in model.table.keys ? { [seat]: model.table.keys.guest } : model.table.keys, root = lineFrom(found.line);
  const table = { home: seat, ...model.table, keys, seat, version, faceUp: found.face_up };
  const isLookingBack = model.here !== model.latest && model.table.version?.[0] === version[0];
  const here = (isLookingBack && root.end.path[model.here.ply]) || root.end, hides = offers.find(({ name }) => name === game)?.hides;
  const totals = { sum: found.total[0], games: found.total[1], abandoned: 0 };
  return newModel({ ...(model.id && { id: model.id }), game, options, seats, root, here, latest: root.end, isLive: true, viewer: hides ? seat : null, table, totals });
}
