// Who sits in each seat, and the game's options.

import { byId, html } from "./common.js";

export const PERSON = "person";
const PLAYERS = { [PERSON]: "You", auto: "Computer", trained: "Trained", alphabeta: "Alpha-beta", mcts: "MCTS", uct: "Plain UCT", perfect: "Perfect", random: "Random" };
const WITHOUT_LEVEL = [PERSON, "perfect", "random"];
const LEVELS = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [n + 1, `Level ${n + 1}`]));

function menu(label, choices, chosen, onChange) {
  const options = Object.entries(choices).map(([value, text]) => html("option", { value, selected: value === String(chosen) }, text));
  return html("select", { "aria-label": label, onchange: (event) => onChange(event.target.value) }, ...options);
}

export class Seats {
  constructor(onChange) {
    Object.assign(this, { onChange, seats: [], shown: "", isTrained: false });
  }

  at(seat) {
    return (this.seats[seat] ??= { player: seat ? this.computer() : PERSON, level: 5 });
  }

  computer() {
    return this.isTrained ? "trained" : "auto";
  }

  // Whether the server was given weights for the game.
  offerTrained(isTrained) {
    const before = this.computer();
    this.isTrained = isTrained;
    this.seats.forEach((own) => own.player === before && (own.player = this.computer()));
  }

  person(count) {
    return Array.from({ length: count }, (_, seat) => seat).find((seat) => this.at(seat).player === PERSON) ?? null;
  }

  keepOnePerson(seat) {
    if (seat === null || this.at(seat).player !== PERSON) return;
    this.seats.forEach((own, other) => other !== seat && own.player === PERSON && (own.player = "auto"));
  }

  show({ colours, mover }) {
    const state = JSON.stringify([colours, this.isTrained, colours.map((_, seat) => this.at(seat))]);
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
    const players = Object.fromEntries(Object.entries(PLAYERS).filter(([value]) => value !== "trained" || this.isTrained));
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
