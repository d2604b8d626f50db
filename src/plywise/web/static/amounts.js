// Many moves that differ only in a number, such as "bid 4" to "bid 200", are picked with a slider.

import { html } from "./common.js";

export const NUMBERED = /^(\p{L}+) (\d+)$/u;
const MOST_AS_BUTTONS = 8, STEPS = 200;

export function amountsAmong(moves) {
  const numbered = moves.filter((move) => NUMBERED.test(move.name));
  const words = new Set(numbered.map((move) => move.name.match(NUMBERED)[1]));
  return numbered.length > MOST_AS_BUTTONS && words.size === 1 ? numbered : [];
}

// Its scale is a square, so that the small amounts, which are the usual ones, are easy to pick.
export function slider(moves, best, onMove) {
  const amount = (move) => Number(move.name.match(NUMBERED)[2]), last = moves.length - 1;
  const range = html("input", { type: "range", min: 0, max: STEPS, "aria-label": "Size" });
  const field = html("input", { type: "number", min: amount(moves[0]), max: amount(moves[last]), step: amount(moves[1]) - amount(moves[0]), required: "", "aria-label": "Amount" });
  const button = html("button", { type: "submit" });
  let chosen;
  const choose = (index, source) => {
    chosen = moves[index];
    if (source !== range) range.value = Math.round(STEPS * Math.sqrt(index / last));
    if (source !== field) field.value = amount(chosen);
    button.textContent = chosen.name;
    button.classList.toggle("best", chosen.name === best);
  };
  range.addEventListener("input", () => choose(Math.round(last * (range.value / STEPS) ** 2), range));
  field.addEventListener("input", () => {
    const index = moves.findIndex((move) => amount(move) === Number(field.value));
    if (index >= 0) choose(index, field);
    field.setCustomValidity(index < 0 ? `Choose from ${moves[0].name} to ${moves[last].name}.` : "");
  });
  range.addEventListener("input", () => field.setCustomValidity(""));
  choose(Math.max(moves.findIndex((move) => move.name === best), 0));
  const submit = (event) => {
    event.preventDefault();
    onMove(chosen);
  };
  return html("form", { class: "row amounts", onsubmit: submit }, range, field, button);
}
