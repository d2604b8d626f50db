// The moves tried so far, as a tree whose first children are the main line, and its list and chart.

import { html, svg } from "./common.js";

const MISTAKE = 0.15, BLUNDER = 0.3;
const CHART = { width: 320, height: 70, rim: 5 };

export class Node {
  constructor(parent = null, move = null, name = "") {
    Object.assign(this, { parent, move, name, children: [], ply: parent ? parent.ply + 1 : 0 });
    this.position = this.analysis = null;
  }

  child(move, name = String(move)) {
    const same = (node) => JSON.stringify(node.move) === JSON.stringify(move);
    if (!this.children.some(same)) this.children.push(new Node(this, move, name));
    return this.children.find(same);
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
    return this.name === "?" && this.parent?.position?.mover < 0;
  }

  // By how much of the mover's prospects the move gave away.
  get fault() {
    const mover = this.parent?.position?.mover, before = this.parent?.analysis;
    if (!before || !this.analysis || !(mover >= 0)) return "";
    if (before.moves.some((move) => move.is_best && move.name === this.name)) return "";
    // A mean of few playouts is noisy.
    const noise = [before, this.analysis].map((found) => (found.method === "mcts" && !found.is_final ? 4 / Math.sqrt(found.nodes + 1) : 0));
    const loss = before.shares[mover] - this.analysis.shares[mover] - Math.min(Math.max(...noise), MISTAKE);
    return loss > BLUNDER ? "blunder" : loss > MISTAKE ? "mistake" : "";
  }
}

export function moveList(root, here, go) {
  const entry = (node) => [" ", html(
    "span", { class: "entry" },
    html("span", { class: "number" }, `${node.ply}.`),
    html(
      "button",
      { class: `${node.fault} ${node === here ? "here" : ""}`, title: node.position?.seen, onclick: () => go(node) },
      node.name + ({ mistake: "?", blunder: "??" }[node.fault] ?? ""),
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
  const y = (node) => rim + (1 - node.analysis.shares[0]) * (height - 2 * rim);
  const known = line.filter((node) => node.analysis), middle = height / 2;
  const points = known.map((node) => `${x(node)},${y(node)}`).join(" ");
  return [
    svg("line", { x2: width, y1: middle, y2: middle }),
    ...known.slice(0, 1).map((first) =>
      svg("polygon", { class: "area", points: `${x(first)},${middle} ${points} ${x(known.at(-1))},${middle}` })),
    svg("line", { x1: x(here), x2: x(here), y2: height }),
    ...known.filter((node) => node.fault).map((node) => svg("circle", { class: node.fault, cx: x(node), cy: y(node), r: 3.5 })),
    ...line.map((node) => svg("rect", { x: x(node) - step / 2, width: step, height, fill: "transparent", onclick: () => go(node) })),
  ];
}
