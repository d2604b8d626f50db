// Who sits in each seat, and the game's options.

import { byId, html } from "./common.js";

const PERSON = "person", FRIEND = "friend";
const PLAYERS = { [PERSON]: "You", [FRIEND]: "A friend", auto: "Computer", trained: "Trained", alphabeta: "Alpha-beta", mcts: "MCTS", uct: "Plain UCT", perfect: "Perfect", ismcts: "ISMCTS", equilibrium: "Equilibrium", random: "Random" };
const SEE_ALL = ["alphabeta", "mcts", "uct", "perfect"], SEE_THEIR_OWN = ["ismcts", "equilibrium"];
const WITHOUT_LEVEL = [PERSON, FRIEND, "perfect", "equilibrium", "random"];
const MOST_TITLES = 2000;
const LEVELS = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [n + 1, `Level ${n + 1}`]));

function menu(label, choices, chosen, onChange, disabled) {
  const options = Object.entries(choices).map(([value, text]) => html("option", { value, selected: value === String(chosen) }, text));
  return html("select", { "aria-label": label, disabled, onchange: (event) => onChange(event.target.value) }, ...options);
}

export const isPerson = (seat) => [PERSON, FRIEND].includes(seat?.player);
const computer = (offer) => (offer.is_trained ? "trained" : "auto");
const suits = (offer, player) => (player === "trained" ? offer.is_trained : !(offer.hides ? SEE_ALL : SEE_THEIR_OWN).includes(player));

// Seats for another game or other options. You stay, and where something is hidden in one seat only.
export function fitted(seats, count, offer, yours = null) {
  const own = Array.from({ length: count }, (_, seat) => ({ level: 5, player: seat ? computer(offer) : PERSON, ...seats[seat] }));
  if (!own.some(isPerson) && seats.slice(count).some(isPerson)) own[0].player = PERSON;
  yours = own[yours]?.player === PERSON ? yours : own.findIndex(({ player }) => player === PERSON);
  const isOut = ({ player }, seat) => !suits(offer, player) || (offer.hides && player === PERSON && seat !== yours);
  return own.map((each, seat) => (isOut(each, seat) ? { ...each, player: computer(offer) } : each));
}

// Rows are kept while they say the same, so that an open menu survives the computer's move.
export function showSeats(seats, offer, { colours, mover }, isFixed, onChange) {
  const area = byId("seats"), state = JSON.stringify([seats, offer.name, colours, isFixed]);
  const players = Object.fromEntries(Object.entries(PLAYERS).filter(([player]) => suits(offer, player)));
  const row = (own, seat) => {
    const name = `Player ${seat + 1}`, chip = html("span", { class: "chip" });
    const change = (field, read) => (value) => {
      area.dataset.state = "";
      onChange(seat, { [field]: read(value) });
    };
    chip.style.background = colours[seat];
    return html(
      "div", { class: "seat" }, chip, name,
      menu(name, players, own.player, change("player", String), isFixed),
      !WITHOUT_LEVEL.includes(own.player) && menu(`${name}'s level`, LEVELS, own.level, change("level", Number), isFixed),
    );
  };
  if (state !== area.dataset.state) area.replaceChildren(...seats.map(row));
  area.dataset.state = state;
  [...area.children].forEach((each, seat) => each.classList.toggle("on-move", seat === mover));
}

// Gives the number of the game chosen, from 1, or 0.
export function chooseAmong(titles) {
  const dialog = byId("collection"), list = byId("titles"), filter = byId("filter");
  const show = () => {
    const words = filter.value.toLowerCase().split(/\s+/), options = titles.map((title, n) => [n + 1, `${n + 1}. ${title}`]);
    const found = options.filter(([, text]) => words.every((word) => text.toLowerCase().includes(word)));
    list.replaceChildren(...found.slice(0, MOST_TITLES).map(([value, text], n) => html("option", { value, selected: !n }, text)));
  };
  [filter.value, filter.oninput, dialog.returnValue] = ["", show, ""];
  show();
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue ? Number(list.value) : 0)));
}

// Gives whether people will play by them.
export function showLinks(keys, isAtOneScreen) {
  byId("addresses").replaceChildren(...Object.entries(keys).map(([seat, key]) => html(
    "label", {}, `Player ${Number(seat) + 1}`,
    html("input", { readonly: "", value: new URL(`#table=${key}`, location.href).href, onfocus: (event) => event.target.select() }),
  )));
  byId("only-here").hidden = !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const dialog = byId("invitation");
  [byId("stay").hidden, dialog.returnValue] = [!isAtOneScreen, ""];
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(Boolean(dialog.returnValue))));
}

// Calls `onStart` with the options that differ from the defaults.
export function askForOptions(offer, given, onStart) {
  const dialog = byId("options"), inputs = new Map();
  byId("about").textContent = offer.description;
  byId("fields").replaceChildren(...Object.entries(offer.options).map(([name, usual]) => {
    const value = given[name] ?? usual;
    inputs.set(name, html("input", typeof usual === "boolean" ? { type: "checkbox", checked: Boolean(value) } : { value: String(value ?? "") }));
    return html("label", {}, name, inputs.get(name));
  }));
  dialog.returnValue = "";
  dialog.onclose = () => {
    const values = [...inputs].map(([name, input]) => [name, input.type === "checkbox" ? input.checked : input.value.trim()]);
    const changed = values.filter(([name, value]) => value !== "" && String(value) !== String(offer.options[name]));
    if (dialog.returnValue) onStart(Object.fromEntries(changed));
  };
  dialog.showModal();
}
