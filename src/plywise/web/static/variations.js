// The moves tried so far, as a tree whose first children are the main line, and its list and chart.

import { html, svg } from "./common.js";

const CHART = { width: 320, height: 70, rim: 5 }, MARKS = { mistake: "?", blunder: "??" };

export class Node {
  // It is not among its parent's children until it is attached.
  constructor(parent = null, { move = null, name = "", mover = null, comment = "", isRecorded = false, revealed, overruled } = {}) {
    Object.assign(this, { parent, move, name, mover, comment, isRecorded, revealed, overruled, children: [], ply: parent ? parent.ply + 1 : 0 });
    this.position = this.analysis = this.review = null;
  }

  static flatten(nodes) {
    const places = new Map(nodes.map((node, place) => [node, place]));
    return nodes.slice(1).map(({ parent, move, name, mover, comment, isRecorded, overruled }) => ({ parent: places.get(parent), move, name, mover, comment, isRecorded, overruled }));
  }

  static unflatten(entries) {
    const nodes = [new Node()];
    entries.forEach((entry, place) => nodes.push(new Node(nodes[entry.parent ?? place], entry).attach()));
    return nodes;
  }

  child(entry) {
    return this.children.find((node) => JSON.stringify(node.move) === JSON.stringify(entry.move)) ?? new Node(this, entry);
  }

  // The last move of a simultaneous round also names those before it.
  attach() {
    if (this.parent && !this.parent.children.includes(this)) this.parent.children.push(this);
    for (let node = this, last = Infinity; node.mover < last && this.revealed?.[node.mover]; [last, node] = [node.mover, node.parent]) node.name = this.revealed[node.mover];
    return this;
  }

  get all() {
    const nodes = [this];
    for (const node of nodes) nodes.push(...node.children);
    return nodes;
  }

  get path() {
    const nodes = [];
    for (let node = this; node; node = node.parent) nodes.unshift(node);
    return nodes;
  }

  get moves() {
    return this.path.slice(1).map((node) => node.move);
  }

  get end() {
    let node = this;
    while (node.children.length) node = node.children[0];
    return node;
  }

  get isUnseenDeal() {
    return this.name === "?" && this.mover < 0;
  }

  get mark() {
    return this.review?.mark ?? "";
  }
}

// With a `firstPly`, a move and its reply share a number, as in PGN.
export function moveList(root, here, go, firstPly) {
  const number = (node) => {
    if (firstPly === null) return `${node.ply}.`;
    const ply = firstPly + node.ply - 1, { parent } = node;
    const isResumed = !parent.parent || parent.children[0] !== node || parent.parent.children.length > 1;
    return ply % 2 && !isResumed ? "" : `${Math.floor(ply / 2) + 1}${ply % 2 ? "…" : "."}`;
  };
  const entry = (node) => [" ", html(
    "span", { class: "entry" },
    html("span", { class: "number" }, number(node)),
    html(
      "button",
      { class: `${node.mark} ${node === here ? "here" : ""}`, title: node.position?.seen, onclick: () => go(node) },
      node.name + (MARKS[node.mark] ?? ""),
    ),
  )];
  const after = (start) => {
    const parts = [];
    for (let node = start; node.children.length; node = node.children[0]) {
      const [main, ...others] = node.children;
      if (main === here || !main.isUnseenDeal) parts.push(...entry(main));
      for (const other of others) parts.push(html("span", { class: "variation" }, ...entry(other), ...after(other)));
    }
    return parts;
  };
  return after(root);
}

export function chart(line, here, go) {
  const { width, height, rim } = CHART, step = (width - 2 * rim) / Math.max(line.length - 1, 8);
  const x = (node) => rim + node.ply * step;
  const y = (node) => rim + (1 - node.review.share) * (height - 2 * rim);
  const known = line.filter((node) => node.review?.share != null), middle = height / 2;
  const points = known.map((node) => `${x(node)},${y(node)}`).join(" ");
  return [
    svg("line", { x2: width, y1: middle, y2: middle }),
    ...known.slice(0, 1).map((first) =>
      svg("polygon", { class: "area", points: `${x(first)},${middle} ${points} ${x(known.at(-1))},${middle}` })),
    svg("line", { x1: x(here), x2: x(here), y2: height }),
    ...known.filter((node) => node.mark).map((node) => svg("circle", { class: node.mark, cx: x(node), cy: y(node), r: 3.5 })),
    ...line.map((node) => svg("rect", { x: x(node) - step / 2, width: step, height, fill: "transparent", onclick: () => go(node) })),
  ];
}
