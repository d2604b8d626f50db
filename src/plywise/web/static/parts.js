// Choosing a move part by part. A part is its text and its slot, and order is free within a slot.

const VERB = -1;
const firstSlot = (parts) => Math.min(...parts.map(([, slot]) => slot));

export class Parts {
  constructor(moves) {
    this.picked = [];
    this.ways = moves.map((move) => ({ move, left: move.parts }));
    const verbs = moves.filter(({ parts }) => parts.length > 1).flatMap(({ parts }) => parts.filter(([, slot]) => slot === VERB));
    this.isVerbPlain = new Set(verbs.map(([text]) => text)).size < 2; // As in "play a card, or pass".
  }

  get moves() {
    return this.ways.map(({ move }) => move);
  }

  get finished() {
    return this.ways.filter(({ left }) => !left.length).map(({ move }) => move);
  }

  // For buttons: what comes first of all that each move still lacks.
  get next() {
    return new Set(this.ways.flatMap(({ left }) => left.filter(([, slot]) => slot === firstSlot(left)).map(([text]) => text)));
  }

  isEndedBy(text) {
    return this.ways.every(({ left }) => left.length === 1 || left.every(([own]) => own !== text));
  }

  // A thing on the table may also be clicked before what is to be done with it is said.
  static due(left) {
    const slot = firstSlot(left.filter(([, own]) => own !== VERB));
    return left.filter(([, own]) => own === VERB || own === slot);
  }

  get open() {
    return new Set(this.ways.flatMap(({ left }) => Parts.due(left).map(([text]) => text)));
  }

  // Gives the move, once it is the only one and all that it names is picked.
  pick(text) {
    this.picked.push(text);
    this.ways = this.ways.flatMap(({ move, left }) => {
      const part = Parts.due(left).find(([own]) => own === text);
      return part ? [{ move, left: left.filter((each) => each !== part) }] : [];
    });
    return this.ways.length === 1 && this.ways[0].left.every(([, slot]) => slot === VERB && this.isVerbPlain) ? this.ways[0].move : undefined;
  }
}
