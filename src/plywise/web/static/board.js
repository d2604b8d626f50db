// The board: it shows a position, and turns clicks, drags and keys into a move.

import { amountsAmong, NUMBERED, slider } from "./amounts.js";
import { html, picture, svg } from "./common.js";
import { layout } from "./layout.js";
import { Parts } from "./parts.js";
import { Tiles } from "./tiles.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MOST_DOTS = 60, MOST_BADGES = 20, MOST_BUTTONS = 10, MOST_ON_THE_BOARD = 4, LARGEST_SCALE = 2.4;
const LONG_LINE = /.{70}/;

export class Board {
  constructor(area, buttons, { onMove, onText, onStone }) {
    Object.assign(this, { area, buttons, onMove, onText, onStone, picked: [], choices: null, cursor: null });
    area.addEventListener("pointerdown", (event) => this.press(event));
    area.addEventListener("pointermove", (event) => this.drag(event));
    area.addEventListener("pointerup", (event) => this.release(event));
    area.addEventListener("click", (event) => this.choosePart(event.target.closest("[data-tag].target")?.dataset.tag));
    area.addEventListener("keydown", (event) => this.key(event));
    area.addEventListener("blur", () => this.cursor && this.point(null));
  }

  show(position, canMove) {
    const isSame = position === this.position && this.tiles; // Tiles stay down when their move is refused.
    this.tiles = canMove && position.board?.tiles && position.mover >= 0 ? isSame || new Tiles(position.board) : null;
    Object.assign(this, { position, canMove, picked: [], choices: null, pressed: null, values: [], hint: null, parts: null });
    const board = position.board;
    this.area.style.removeProperty("--ratio");
    this.area.style.removeProperty("--widest");
    if (board) {
      this.drawing = picture(board.svg);
      const { width, height } = this.drawing.viewBox.baseVal;
      this.area.style.setProperty("--ratio", width / height);
      this.area.style.setProperty("--widest", `${width * LARGEST_SCALE}px`);
      this.drawing.setAttribute("aria-label", position.text);
      this.spots = new Map(Object.entries(board.spots).map(([name, [x, y, across, down]]) =>
        [name, svg("rect", { "data-spot": name, x: x - across, y: y - down, width: 2 * across, height: 2 * down, rx: 6 })]));
      this.drawing.append(...this.spots.values(), (this.marks = svg("g", { class: "marks" })));
      this.drawing.classList.toggle("drags", Boolean(this.tiles) || canMove && position.moves.some((move) => move.paths[0]?.length > 1));
    }
    this.area.replaceChildren(board ? this.drawing : position.layout ? layout(position) : html("pre", { class: LONG_LINE.test(position.text) && "long" }, position.text));
    this.mark();
  }

  annotate(values, hint = this.hint) {
    Object.assign(this, { values, hint });
    this.mark();
  }

  // The ways to finish a move that start with these places.
  ways(picked = this.picked) {
    if (!this.canMove) return [];
    return this.position.moves
      .flatMap((move) => move.paths.map((path) => ({ move, path })))
      .filter(({ path }) => picked.every((place, n) => path[n] === place));
  }

  targets(picked = this.picked) {
    return this.tiles?.targets ?? new Set(this.ways(picked).map(({ path }) => path[picked.length]).filter(Boolean));
  }

  // The steps by which the piece in hand gets to a place further on, but for the last. All ways must come to the same.
  shortcut(place) {
    const from = this.picked.length, routes = new Map();
    if (!from || (from - 1) % this.stride || this.targets().has(place)) return null;
    for (const { move, path } of this.ways()) {
      let end = from;
      while (end < path.length && path[end] !== place && (this.stride === 1 || path[end + 1] === path[end])) end += this.stride;
      const steps = path.slice(0, end).join(" ");
      if (path[end] === place) routes.set(steps, new Set([...(routes.get(steps) ?? []), move.name]));
    }
    const outcomes = new Set([...routes.values()].map((names) => [...names].sort().join(" ")));
    return outcomes.size === 1 ? [...routes.keys()][0].split(" ") : null;
  }

  pick(place, dragged) {
    if (this.tiles) return this.tiles.pick(place, dragged) ?? this.mark();
    const column = (name) => name.split(",")[1];
    if (this.position.board.falls) place = [...this.targets([])].find((each) => column(each) === column(place));
    this.picked = this.shortcut(place) ?? this.picked;
    const again = this.picked.length === 1 && this.picked[0] === place;
    this.picked = this.targets().has(place) ? [...this.picked, place] : this.targets([]).has(place) && !again ? [place] : [];
    const ways = this.picked.length ? this.ways() : [];
    const whole = [...new Set(ways.filter(({ path }) => path.length === this.picked.length).map(({ move }) => move))];
    if (whole.length === 1 && ways.every(({ move }) => move === whole[0])) return this.onMove(whole[0]);
    [this.choices, this.parts] = [whole.length ? whole : null, null];
    this.mark();
  }

  choosePart(text) {
    if (text === undefined || !this.canMove) return;
    const move = this.parts.pick(text);
    move ? this.onMove(move) : this.mark();
  }

  placeAt(event) {
    return document.elementFromPoint(event.clientX, event.clientY)?.dataset.spot;
  }

  // The first place of a longer move is picked at once, so that it can be dragged.
  press(event) {
    const place = this.placeAt(event);
    if (place && this.position.board.dead) return this.onStone(place);
    if (!place || !this.canMove || event.button) return;
    if (this.tiles) return (this.pressed = { place, lifts: place in this.tiles.rack && this.targets().has(place) });
    if (this.stride === 1 && this.picked.length > 1 && place === this.picked.at(-1)) return (this.pressed = { place, lifts: true });
    const starts = this.targets().has(place) ? this.picked : [];
    const lifts = starts.length % 2 === 0 && this.ways([...starts, place]).some(({ path }) => path.length > starts.length + 1);
    this.pressed = { place, lifts };
    if (lifts) this.pick(place);
  }

  drag(event) {
    if (!this.pressed?.lifts) return;
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.drawing.getScreenCTM().inverse());
    this.marks.querySelector(".held")?.remove();
    const fill = this.position.colours[this.position.mover];
    this.marks.append(svg("circle", { class: "held", cx: at.x, cy: at.y, r: 24, fill, stroke: "#888", opacity: 0.8 }));
  }

  release(event) {
    const pressed = this.pressed, place = this.placeAt(event);
    this.pressed = null;
    if (this.tiles && pressed && place) {
      const isDragged = pressed.lifts && !(place in this.tiles.rack);
      if (isDragged && !this.tiles.chosen.includes(pressed.place)) this.tiles.pick(pressed.place);
      return isDragged ? this.pick(place, pressed.place) : this.pick(pressed.place);
    }
    if (pressed && place && (pressed.lifts ? place !== pressed.place : place === pressed.place)) this.pick(place);
    else if (pressed) this.mark();
  }

  point(place) {
    this.cursor = place;
    this.mark();
  }

  key(event) {
    const spots = this.position?.board?.spots, targets = spots ? [...this.targets()] : [];
    const direction = DIRECTIONS[event.key];
    if (!targets.length || !(this.cursor || this.area.matches(":focus-visible"))) return;
    if (event.key === "Escape") {
      this.picked = [];
      this.choices = this.parts = null;
      this.point(null);
    } else if (!direction && event.key !== "Enter" && event.key !== " ") return;
    else if (!targets.includes(this.cursor)) this.point(targets[0]);
    else if (!direction) this.pick(this.cursor);
    else {
      const cost = (place) => {
        const [dx, dy] = [0, 1].map((axis) => spots[place][axis] - spots[this.cursor][axis]);
        const along = dx * direction[0] + dy * direction[1];
        return along > 0 ? along + Math.abs(dx * direction[1] + dy * direction[0]) / (this.position.board.falls ? 99 : 0.5) : Infinity;
      };
      this.point(targets.reduce((best, place) => (cost(place) < cost(best) ? place : best), this.cursor));
    }
    event.preventDefault();
    event.stopPropagation();
  }

  outline(place) {
    const [x, y, across, down] = this.position.board.spots[place], isTall = down > 1.25 * across;
    const [width, height] = [2 * across - 6, isTall ? 2 * down - 6 : 2 * across - 6];
    return svg("rect", { class: "last", x: x - width / 2, y: y - height / 2, width, height, rx: isTall ? 8 : across });
  }

  // On a grid a path is one piece's way. Elsewhere it is pairs of from and to.
  get stride() {
    return this.position.board.stride;
  }

  arrows(path, kind) {
    const spots = this.position.board.spots, parts = [];
    for (let n = 0; n + 1 < path.length; n += this.stride) {
      const [[x1, y1], [x2, y2]] = [spots[path[n]], spots[path[n + 1]]];
      const angle = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI, length = Math.hypot(x2 - x1, y2 - y1);
      const d = `M0 0H${length}m-13 -11l13 11l-13 11`;
      parts.push(svg("path", { class: `arrow ${kind}`, fill: "none", d, transform: `translate(${x1} ${y1}) rotate(${angle})` }));
    }
    return parts;
  }

  // Where the steps picked so far have put pieces.
  arrivals() {
    const fill = this.position.colours[this.position.mover], landed = [];
    for (let n = 0; n + 1 < this.picked.length; n += this.stride) {
      const again = landed.indexOf(this.picked[n]);
      landed.splice(again < 0 ? landed.length : again, 1, this.picked[n + 1]);
    }
    return landed.map((place, n) => {
      const [cx, cy] = this.position.board.spots[place], below = landed.slice(0, n).filter((each) => each === place).length;
      return svg("circle", { cx, cy: cy + 14 * below, r: 25, fill, stroke: "#555", "stroke-width": 2, "stroke-dasharray": "5 4", opacity: 0.9 });
    });
  }

  // At each place that can be picked next, the value of the best move through it.
  badges() {
    const values = new Map(this.values.filter((each) => each.short).map((each) => [each.name, each])), best = new Map();
    const mostVisits = Math.max(0, ...this.values.map((each) => each.visits ?? 0));
    for (const move of this.position.moves) {
      const value = values.get(move.name);
      if (!value || (this.values.length > MOST_BADGES && value.visits !== null && value.visits < mostVisits / 8)) continue;
      for (const path of move.paths.filter((own) => this.picked.every((place, n) => own[n] === place))) {
        const place = path[this.picked.length], rival = best.get(place);
        if (place && (!rival || value.is_best || (!rival.is_best && value.value > rival.value))) best.set(place, { ...value, isOnPiece: !this.picked.length && path.length > 1 });
      }
    }
    return [...best].map(([place, value]) => {
      const [x, y, across] = this.position.board.spots[place], width = 10 + 8.4 * value.short.length;
      const mood = value.share > 0.56 ? "good" : value.share < 0.44 ? "bad" : "";
      return svg(
        "g",
        { class: `badge ${mood} ${value.is_best ? "best" : ""}`, transform: `translate(${x} ${value.isOnPiece ? y + 0.72 * across : y}) scale(${Math.min(value.isOnPiece ? 0.66 : 1, (1.9 * across) / width)})` },
        svg("rect", { x: -width / 2, y: -12, width, height: 24, rx: 7 }),
        svg("text", { y: 5 }, value.short),
      );
    });
  }

  mark() {
    if (!this.position) return;
    const { board, moves } = this.position, best = this.hint ?? this.values.find((each) => each.is_best)?.name;
    if (board) {
      const targets = this.targets(), circle = (kind, radius) => (place) =>
        svg("circle", { class: kind, cx: board.spots[place][0], cy: board.spots[place][1], r: Math.min(radius, board.spots[place][2]) });
      for (const [name, spot] of this.spots) {
        const states = { target: targets.has(name), picked: this.tiles?.chosen.includes(name) || (this.picked.at(-1) === name && this.picked.length % 2), cursor: this.cursor === name };
        spot.setAttribute("class", ["spot", ...Object.keys(states).filter((state) => states[state])].join(" "));
      }
      const bestPath = (!this.picked.length && moves.find((move) => move.name === best)?.paths[0]) || [];
      this.marks.replaceChildren(
        ...board.last.map((place) => this.outline(place)),
        ...(targets.size > MOST_DOTS || !board.has_dots || this.tiles ? [] : [...targets].map(circle("dot", 7))),
        ...this.arrivals(),
        ...(board.dead ?? []).map((place) => svg("path", { class: "dead", d: `M${board.spots[place].slice(0, 2)}m-12 -12l24 24m0 -24l-24 24` })),
        ...(this.tiles?.marks ?? []),
        ...this.arrows(this.picked, ""),
        ...this.arrows(bestPath, "best"),
        ...(this.hint && bestPath.length === 1 ? bestPath.map(circle("ring", 26)) : []),
        ...this.badges(),
      );
    }
    this.tiles ? this.buttons.replaceChildren(...this.tiles.buttons(this.onText)) : this.offer(best);
  }

  // It opens towards the middle of the board.
  beside(place, box) {
    const { width, height } = this.drawing.viewBox.baseVal, [x, y] = this.position.board.spots[place];
    for (const [near, far, share] of [["left", "right", x / width], ["top", "bottom", y / height]]) box.style[share < 0.5 ? near : far] = `${100 * Math.min(share, 1 - share)}%`;
    return box;
  }

  // What can be clicked on a table. Another player's card counts only if the mover has none like it at hand.
  things() {
    const all = [...this.area.querySelectorAll("[data-tag]")];
    const isOthers = (thing) => (thing.parentNode.closest("[data-owner]")?.dataset.owner ?? this.position.mover) != this.position.mover;
    const atHand = new Set(all.filter((thing) => !isOthers(thing)).map((thing) => thing.dataset.tag));
    return all.filter((thing) => !isOthers(thing) || !atHand.has(thing.dataset.tag));
  }

  // Moves that have no place on the board: a few as buttons, and many part by part.
  offer(best) {
    const values = new Map(this.values.map((each) => [each.name, each.text]));
    const offered = this.choices ?? (this.canMove ? this.position.moves.filter((move) => !move.paths.length) : []);
    const amounts = amountsAmong(offered), plain = amounts.length ? offered.filter((move) => !NUMBERED.test(move.name)) : offered;
    const parts = (this.parts ??= new Parts(plain)), isFew = parts.moves.length <= MOST_BUTTONS, open = parts.open;
    const things = this.things(), onTable = new Set(things.map((thing) => thing.dataset.tag));
    for (const thing of things) {
      thing.classList.toggle("target", open.has(thing.dataset.tag));
      thing.classList.toggle("picked", parts.picked.includes(thing.dataset.tag));
    }
    const next = [...parts.next].filter((text) => parts.next.size <= MOST_BUTTONS || !onTable.has(text));
    const part = (text) => html("button", { class: !parts.isEndedBy(text) && "part", onclick: () => this.choosePart(text) }, text);
    const whole = (move) => html(
      "button",
      { class: move.name === best && "best", onclick: () => this.onMove(move) },
      move.label ?? move.name,
      values.get(move.name) && html("small", {}, values.get(move.name)),
    );
    this.area.querySelector(".chooser")?.remove();
    if (this.choices?.length <= MOST_ON_THE_BOARD && !this.targets().size) {
      this.buttons.replaceChildren();
      return this.area.append(this.beside(this.picked.at(-1), html("div", { class: "chooser" }, ...this.choices.map(whole))));
    }
    const startAgain = () => {
      this.parts = null;
      this.mark();
    };
    this.buttons.replaceChildren(
      ...(parts.picked.length ? [html("button", { class: "picked", title: "Choose again", onclick: startAgain }, `${parts.picked.join(", ")} ✕`)] : []),
      ...(isFew ? parts.moves : parts.finished).map(whole),
      ...(isFew ? [] : next.map(part)),
      ...(amounts.length ? [slider(amounts, best, this.onMove)] : []),
    );
  }
}
