// Who sits in each seat, and the game's options.

import { byId, html } from "./common.js";

export const PERSON = "person";
const PLAYERS = { [PERSON]: "You", auto: "Computer", trained: "Trained", alphabeta: "Alpha-beta", mcts: "MCTS", uct: "Plain UCT", perfect: "Perfect", ismcts: "ISMCTS", equilibrium: "Equilibrium", random: "Random" };
const SEE_ALL = ["alphabeta", "mcts", "uct", "perfect"], SEE_THEIR_OWN = ["ismcts", "equilibrium"];
const WITHOUT_LEVEL = [PERSON, "perfect", "equilibrium", "random"];
const LEVELS = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [n + 1, `Level ${n + 1}`]));

function menu(label, choices, chosen, onChange) {
  const options = Object.entries(choices).map(([value, text]) => html("option", { value, selected: value === String(chosen) }, text));
  return html("select", { "aria-label": label, onchange: (event) => onChange(event.target.value) }, ...options);
}

export class Seats {
  constructor(onChange) {
    Object.assign(this, { onChange, seats: [], shown: "", isTrained: false, hides: false });
  }

  at(seat) {
    return (this.seats[seat] ??= { player: seat ? this.computer() : PERSON, level: 5 });
  }

  computer() {
    return this.isTrained ? "trained" : "auto";
  }

  // The players on offer depend on the game, and on whether the server was given weights for it.
  suit(offer) {
    const before = this.computer();
    Object.assign(this, { isTrained: Boolean(offer?.is_trained), hides: Boolean(offer?.hides) });
    this.seats.forEach((own) => (own.player === before || !this.offers(own.player)) && (own.player = this.computer()));
  }

  offers(player) {
    return player === "trained" ? this.isTrained : !(this.hides ? SEE_ALL : SEE_THEIR_OWN).includes(player);
  }

  person(count) {
    return Array.from({ length: count }, (_, seat) => seat).find((seat) => this.at(seat).player === PERSON) ?? null;
  }

  // A person whose seat the game does not have takes the first, and does not become an onlooker.
  fit(count) {
    const isLeftOut = this.person(count) === null && this.seats.slice(count).some((own) => own.player === PERSON);
    this.seats = this.seats.slice(0, count);
    if (isLeftOut) this.at(0).player = PERSON;
  }

  rotate(count) {
    this.seats = Array.from({ length: count }, (_, seat) => this.at((seat + count - 1) % count));
  }

  keepOnePerson(seat) {
    if (seat === null || this.at(seat).player !== PERSON) return;
    this.seats.forEach((own, other) => other !== seat && own.player === PERSON && (own.player = "auto"));
  }

  show({ colours, mover }) {
    const state = JSON.stringify([colours, this.isTrained, this.hides, colours.map((_, seat) => this.at(seat))]);
    if (state !== this.shown) byId("seats").replaceChildren(...colours.map((colour, seat) => this.row(colour, seat)));
    this.shown = state;
    [...byId("seats").children].forEach((row, seat) => row.classList.toggle("on-move", seat === mover));
  }

  row(colour, seat) {
    const own = this.at(seat), name = `Player ${seat + 1}`, chip = html("span", { class: "chip" });
    const change = (field, read) => (value) => {
      own[field] = read(value);
      this.onChange(seat);
    };
    const players = Object.fromEntries(Object.entries(PLAYERS).filter(([value]) => this.offers(value)));
    chip.style.background = colour;
    return html(
      "div", { class: "seat" }, chip, name,
      menu(name, players, own.player, change("player", String)),
      !WITHOUT_LEVEL.includes(own.player) && menu(`${name}'s level`, LEVELS, own.level, change("level", Number)),
    );
  }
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
