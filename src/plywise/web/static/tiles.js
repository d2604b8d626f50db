// Laying tiles from a rack in any order. The move is then written out, for the server to judge.

import { html, svg } from "./common.js";

const BLANK = "?";
const cellOf = (spot) => spot.split(",").slice(1).map(Number);

export class Tiles {
  // `rack` and `lying` have the letter on each spot.
  constructor({ spots, tiles: { rack, lying } }) {
    Object.assign(this, { spots, rack, lying, chosen: [], laid: new Map() });
  }

  get targets() {
    const used = [...this.laid.values()].map(({ from }) => from);
    const isOpen = (spot) => (spot in this.rack ? !used.includes(spot) : spot.startsWith("0,") && !(spot in this.lying) && this.chosen.length);
    return new Set([...Object.keys(this.spots).filter(isOpen), ...this.laid.keys()]);
  }

  // Chosen tiles go down in the order of choosing, or else the one that is dragged. A laid one comes back.
  pick(spot, dragged = this.chosen[0]) {
    if (this.laid.delete(spot) || !this.targets.has(spot)) return;
    if (spot in this.rack) return void (this.chosen = this.chosen.includes(spot) ? this.chosen.filter((each) => each !== spot) : [...this.chosen, spot]);
    const letter = this.rack[dragged] === BLANK ? prompt("Which letter is the blank?")?.trim().toLowerCase() : this.rack[dragged];
    if (!/^[a-z]$/i.test(letter ?? "")) return;
    this.laid.set(spot, { from: dragged, letter });
    this.chosen = this.chosen.filter((each) => each !== dragged);
  }

  // A dot stands for a tile on the board. `null` unless they lie in one line.
  get play() {
    const cells = [...this.laid.keys()].map(cellOf), at = (row, column) => `0,${row},${column}`;
    if (!cells.length) return null;
    let [row, column] = [0, 1].map((axis) => Math.min(...cells.map((cell) => cell[axis])));
    const isInRow = cells.every(([own]) => own === row), isInColumn = cells.every(([, own]) => own === column);
    const isAcross = isInRow && (!isInColumn || [-1, 1].some((step) => at(row, column + step) in this.lying));
    if (!isInRow && !isInColumn) return null;
    const [down, across] = isAcross ? [0, 1] : [1, 0];
    while (at(row - down, column - across) in this.lying) [row, column] = [row - down, column - across];
    let word = "";
    for (let n = 0, left = cells.length; left || at(row + n * down, column + n * across) in this.lying; n++) {
      const tile = this.laid.get(at(row + n * down, column + n * across));
      [word, left] = [word + (tile?.letter ?? "."), left - Boolean(tile)];
    }
    const letter = String.fromCharCode(65 + column);
    return `${isAcross ? row + 1 + letter : letter + (row + 1)} ${word}`;
  }

  get marks() {
    const square = (spot, attributes) => {
      const [x, y, across, down] = this.spots[spot];
      return svg("rect", { x: x - across + 2, y: y - down + 2, width: 2 * across - 4, height: 2 * down - 4, rx: 6, ...attributes });
    };
    return [...this.laid].flatMap(([spot, { from, letter }]) => [
      square(from, { fill: "#2c7a4b" }),
      square(spot, { class: "tile" }),
      svg("text", { class: "letter", x: this.spots[spot][0], y: this.spots[spot][1] + 13 }, letter),
    ]);
  }

  buttons(say) {
    const exchange = !this.laid.size && this.chosen.length && `exchange ${this.chosen.map((spot) => this.rack[spot]).join("")}`;
    const button = (text, move) => html("button", { disabled: !move, onclick: () => say(move) }, text);
    return [button("Play", this.play), button("Exchange", exchange), button("Pass", "pass")];
  }
}
