// The table of a game that has no picture, from the items that the server lays out.

import { html } from "./common.js";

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
  const square = ({ text, tag, owner }) => styled(html("div", { "data-tag": tag }, text), { owner: colours[owner] ?? "initial" });
  const kinds = {
    panel: (item) => styled(html("div", { class: "panel", "data-tag": item.tag }, item.label && html("h2", {}, item.label), ...item.items.map(draw)), { owner: colours[item.owner] }),
    cards: (item) => things(item, item.cards.map(card)),
    tokens: (item) => things(item, item.tokens.map((each) => token(each, true))),
    pits: (item) => styled(things(item, ring(item.tokens.map((each) => token(each, false)))), { columns: columnsOf(item.tokens.length) }),
    deck: (item) => things(item, [html("div", { class: "playing-card back" }, String(item.count))]),
    grid: (item) => group(item, styled(html("div", { class: "squares" }, ...item.rows.flat().map(square)), { columns: item.rows[0].length })),
    fact: (item) => group(item, html("b", {}, item.text)),
  };
  const draw = (item) => kinds[item.kind](item);
  return html("div", { class: "layout" }, ...items.map(draw));
}
