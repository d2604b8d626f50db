// The table of a game that has no picture, from the items that the server lays out.

import { html, svg } from "./common.js";

function styled(node, properties) {
  for (const [name, value] of Object.entries(properties)) if (value != null) node.style.setProperty(`--${name}`, value);
  return node;
}

// Seeds go round: along the bottom, and back along the top. An odd side ends in a store.
const hasStores = (count) => count % 4 === 2;
const columnsOf = (count) => (count % 2 ? count : count / 2 + hasStores(count));

function ring(pits) {
  if (pits.length % 2) return pits;
  const half = pits.length / 2, gaps = hasStores(pits.length) ? [html("div"), html("div")] : [];
  return [...pits.slice(half).reverse(), ...gaps, ...pits.slice(0, half)];
}

function lattice({ lines, boxes }, colours) {
  const [rows, columns] = [0, 1].map((axis) => lines.flatMap(({ ends }) => [ends[axis], ends[axis + 2]]));
  const span = (places) => [Math.min(...places) - 0.25, Math.max(...places) - Math.min(...places) + 0.5];
  const [[top, height], [left, width]] = [span(rows), span(columns)];
  const box = ({ at: [y, x], owner, text }) => (owner === null
    ? svg("text", { x: x + 0.5, y: y + 0.65 }, text)
    : svg("rect", { x, y, width: 1, height: 1, fill: colours[owner], opacity: 0.7 }));
  // A diamond takes the click, since a finger would miss the line.
  const line = ({ ends: [y1, x1, y2, x2], tag, drawn }) => svg(
    "g", { "data-tag": tag, class: drawn && "drawn" },
    svg("path", { d: `M${(x1 + x2) / 2} ${(y1 + y2) / 2}m-.5 0l.5 .5l.5 -.5l-.5 -.5z` }), svg("line", { x1, y1, x2, y2 }),
  );
  const dots = rows.map((cy, n) => svg("circle", { cx: columns[n], cy, r: 0.08 }));
  return svg("svg", { viewBox: `${left} ${top} ${width} ${height}` }, ...boxes.map(box), ...lines.map(line), ...dots);
}

export function layout({ layout: items, colours }) {
  const group = ({ kind, label }, ...inside) => html("div", { class: `group ${kind}` }, label && html("small", {}, label), ...inside);
  const things = (item, nodes) => group(item, nodes.length ? html("div", { class: "things" }, ...nodes) : "–");
  const card = ({ title, tag, lines }) => html(
    "div", { class: "playing-card", "data-tag": tag }, html("b", {}, title),
    ...lines.map(([name, text]) => html("small", {}, html("i", {}, `${name} `), text)),
  );
  // A token that is named for a colour gets that colour.
  const token = ({ tag, count }, isNamed) => styled(
    html("div", { class: "token", "data-tag": tag, title: tag }, html("b", {}, count), isNamed && tag),
    { own: /^[a-z]+$/i.test(tag) && CSS.supports("color", tag) ? tag : null },
  );
  const square = ({ text, tag, owner, trail }) => styled(
    html("div", { "data-tag": tag, class: owner === null && trail !== null && "trail" }, text),
    { owner: colours[owner ?? trail] ?? "initial" },
  );
  const kinds = {
    panel: (item) => styled(html("div", { class: "panel", "data-tag": item.tag, "data-owner": item.owner }, item.label && html("h2", {}, item.label), ...item.items.map(draw)), { owner: colours[item.owner] }),
    cards: (item) => things(item, item.cards.map(card)),
    tokens: (item) => things(item, item.tokens.map((each) => token(each, true))),
    pits: (item) => styled(things(item, ring(item.tokens.map((each) => token(each, false)))), { columns: columnsOf(item.tokens.length) }),
    deck: (item) => things(item, [html("div", { class: "playing-card back" }, String(item.count))]),
    grid: (item) => group(item, styled(html("div", { class: "squares" }, ...item.rows.flat().map(square)), { columns: item.rows[0].length })),
    lattice: (item) => group(item, lattice(item, colours)),
    fact: (item) => group(item, html("b", {}, item.text)),
  };
  const draw = (item) => kinds[item.kind](item);
  return html("div", { class: "layout" }, ...items.map(draw));
}
