import { NumberBuilder } from '../../arrow/builders.js';

/**
 * A double-array trie over bytes, in the layout of darts-clone, in which SentencePiece stores its character maps.
 * A node is known by its base, and its child for a byte is the unit at `base ^ byte`. A unit holds that byte, whether
 * a key ends there, and how far its own base lies. The value of a key is in the unit at its node's base.
 * lib/kernels/assembly/unigram/trie.ts reads it.
 */

const IS_VALUE = 1 << 31;
const ENDS_KEY = 1 << 8;
/** Set where the offset is stored in units of a block. */
const IS_FAR = 1 << 9;
const NEAR_OFFSETS = 1 << 21;
const BLOCK = 256;
/** Only the newest units are searched for room, which keeps building linear. */
const OPEN_UNITS = 4 * BLOCK;

class TrieBuilder {
  readonly units = new NumberBuilder(Int32Array);
  readonly #isBase = new NumberBuilder(Uint8Array);
  /** The free units among the open ones, ascending. */
  #free: number[] = [];

  /** Keys are sorted, distinct, and have a character for each byte. */
  constructor(
    private readonly keys: readonly string[],
    private readonly values: ReadonlyMap<string, number>,
  ) {
    this.#addBlock();
    this.#take(0, 0);
    this.#isBase.values[0] = 1;
    this.#addChildren(0, 0, keys.length, 0);
  }

  #addBlock(): void {
    this.#free = this.#free.filter((place) => place >= this.units.length - OPEN_UNITS);
    for (let count = 0; count < BLOCK; count++) {
      this.#free.push(this.units.length);
      this.units.push(-1);
      this.#isBase.push(0);
    }
  }

  #take(place: number, unit: number): void {
    this.units.values[place] = unit;
    const index = this.#free.indexOf(place);
    if (index >= 0) this.#free.splice(index, 1);
  }

  #findBase(parent: number, labels: readonly number[]): number {
    for (const place of this.#free) {
      const base = place ^ labels[0];
      const offset = base ^ parent;
      if (this.#isBase.values[base] || (offset >= NEAR_OFFSETS && offset % BLOCK !== 0)) continue;
      if (labels.every((label) => this.units.values[base ^ label] === -1)) return base;
    }
    this.#addBlock();
    return this.units.length - BLOCK + (parent % BLOCK);
  }

  /** Places the children of the node that the keys from `first` up to `last` share. Label 0 is a key's end. */
  #addChildren(parent: number, first: number, last: number, depth: number): void {
    const labels: number[] = [];
    const bounds: number[] = [];
    for (let index = first; index < last; index++) {
      const label = depth < this.keys[index].length ? this.keys[index].charCodeAt(depth) : 0;
      if (index > first && label === labels[labels.length - 1]) continue;
      labels.push(label);
      bounds.push(index);
    }
    bounds.push(last);
    const base = this.#findBase(parent, labels);
    const offset = base ^ parent;
    this.#isBase.values[base] = 1;
    this.units.values[parent] |= offset < NEAR_OFFSETS ? offset << 10 : (offset << 2) | IS_FAR;
    if (labels[0] === 0) this.units.values[parent] |= ENDS_KEY;
    for (const label of labels) this.#take(base ^ label, label || IS_VALUE | (this.values.get(this.keys[first]) ?? 0));
    for (let child = labels[0] === 0 ? 1 : 0; child < labels.length; child++) {
      this.#addChildren(base ^ labels[child], bounds[child], bounds[child + 1], depth + 1);
    }
  }
}

/** The units of a trie from texts to numbers. It cannot hold an empty text, or one with a NUL. */
export function buildTrie(entries: Iterable<readonly [string, number]>): Int32Array {
  const values = new Map<string, number>();
  for (const [text, value] of entries) {
    if (text !== '' && !text.includes('\0')) values.set(Buffer.from(text).toString('latin1'), value);
  }
  return new TrieBuilder([...values.keys()].sort(), values).units.toArray();
}
