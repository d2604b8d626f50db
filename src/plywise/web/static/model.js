// All that the page knows. It is replaced only once the server has agreed, and all is drawn from it.
//
//   game, options, seats   what is played, and by whom
//   root, here             the moves tried, and the place in them
//   latest, isLive         where play has got to, and whether dice and engines move
//   viewer                 the seat that hidden information is dealt to, or null
//   result, totals         that seat's payoff in this game, and in those before
//   record                 the title and the text of a file that was opened
//   table                  a game that the server keeps: the keys held here, and the seat shown

import { linkTo } from "./common.js";
import { isPerson } from "./setup.js";
import { Node } from "./variations.js";

export const CHANCE = -1, NO_TOTALS = { sum: 0, games: 0, abandoned: 0 };
const STORE = "plywise", GAMES_KEPT = 30;

export const request = ({ game, options, viewer }, node) => ({ game, options, moves: node.moves, seat: viewer, face_up: viewer === null, overruled: node.overruled });
export const people = ({ seats }) => [...seats.keys()].filter((seat) => isPerson(seats[seat]));
export const keyOf = ({ table }) => table.keys[table.seat];
export const linkOf = (model) => (model.table ? `#table=${model.table.keys[model.table.home]}` : linkTo(request(model, model.here)));

export function newModel(parts) {
  const root = parts.root ?? new Node(), here = parts.here ?? root.end;
  const usual = { options: {}, isLive: false, viewer: null, result: null, totals: NO_TOTALS, record: null, table: null };
  return { id: Math.random(), ...usual, root, here, latest: here, ...parts };
}

// Whether to start again would throw away moves that a person has made.
export function isUnderWay(model) {
  const isOver = model.result !== null || Boolean(model.latest.position?.payoffs);
  return !isOver && model.latest.path.some((node) => people(model).includes(node.mover));
}

// With this game counted, as finished or as given up.
export function totalsAfter(model) {
  const { sum, games, abandoned } = model.totals;
  if (model.result !== null) return { sum: sum + model.result, games: games + 1, abandoned };
  return { sum, games, abandoned: abandoned + (model.viewer !== null && isUnderWay(model)) };
}

// A browser may have no room, or allow no storage. The game goes on all the same.
function succeeds(write) {
  try {
    write();
    return true;
  } catch {
    return false;
  }
}

function stored() {
  try {
    return JSON.parse(localStorage.getItem(STORE)) ?? [];
  } catch {
    return [];
  }
}

// A tab's history has its own games. A new tab, or a link from the search tree, finds one by its address.
export function keep(model, isNew) {
  const nodes = model.root.all, link = linkOf(model);
  const flat = { ...model, link, root: Node.flatten(nodes), here: nodes.indexOf(model.here), latest: nodes.indexOf(model.latest) };
  const others = stored().filter((each) => each.id !== model.id && each.link !== link).slice(1 - GAMES_KEPT);
  succeeds(() => history[isNew ? "pushState" : "replaceState"](flat, "", link));
  [others, []].some((rest) => succeeds(() => localStorage.setItem(STORE, JSON.stringify([...rest, flat]))));
}

export function kept(link) {
  const flat = [history.state, ...stored().reverse()].find((each) => each?.root && (!link || each.link === link));
  if (!flat) return null;
  const nodes = Node.unflatten(flat.root);
  return { ...flat, id: flat === history.state ? flat.id : Math.random(), root: nodes[0], here: nodes[flat.here], latest: nodes[flat.latest] ?? nodes[flat.here] };
}
