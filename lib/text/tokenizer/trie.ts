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

/** The node at the unit `parent`, whose `depth` bytes the keys from `first` up to `last` share. */
interface Branch {
  readonly parent: number;
  readonly first: number;
  readonly last: number;
  readonly depth: number;
}

class TrieBuilder {
  readonly units = new NumberBuilder(Int32Array);
  readonly #isBase = new NumberBuilder(Uint8Array);
  /** The free units among the open ones are a chain, ascending. For each unit in it, this has the next, or -1. */
  readonly #nextFree = new NumberBuilder(Int32Array);
  #firstFree = -1;

  /** Keys are sorted, distinct, and have a character for each byte. */
  constructor(
    private readonly keys: readonly string[],
    private readonly values: ReadonlyMap<string, number>,
  ) {
    this.#addBlock();
    this.units.values[0] = 0;
    this.#isBase.values[0] = 1;
    const waiting: Branch[] = [{ parent: 0, first: 0, last: keys.length, depth: 0 }];
    for (let branch = waiting.pop(); branch; branch = waiting.pop()) this.#addChildren(branch, waiting);
  }

  /** Chains a new block after the unit `lastFree`, and closes the oldest. */
  #addBlock(lastFree = -1): void {
    const start = this.units.length;
    this.units.append(new Int32Array(BLOCK).fill(-1));
    this.#isBase.append(new Uint8Array(BLOCK));
    this.#nextFree.append(new Int32Array(BLOCK).map((_, at) => (at === BLOCK - 1 ? -1 : start + at + 1)));
    this.#chain(lastFree, start);
    while (this.#firstFree < start - OPEN_UNITS) this.#firstFree = this.#nextFree.values[this.#firstFree];
  }

  #chain(place: number, next: number): void {
    if (place < 0) this.#firstFree = next;
    else this.#nextFree.values[place] = next;
  }

  #hasRoom(parent: number, base: number, labels: readonly number[]): boolean {
    const offset = base ^ parent;
    if (this.#isBase.values[base] || (offset >= NEAR_OFFSETS && offset % BLOCK !== 0)) return false;
    for (const label of labels) if (this.units.values[base ^ label] !== -1) return false;
    return true;
  }

  /** Units that have been taken leave the chain as the search passes them. */
  #findBase(parent: number, labels: readonly number[]): number {
    let lastFree = -1;
    for (let place = this.#firstFree; place >= 0; place = this.#nextFree.values[place]) {
      if (this.units.values[place] !== -1) this.#chain(lastFree, this.#nextFree.values[place]);
      else if (this.#hasRoom(parent, place ^ labels[0], labels)) return place ^ labels[0];
      else lastFree = place;
    }
    this.#addBlock(lastFree);
    return this.units.length - BLOCK + (parent % BLOCK);
  }

  /** The label of each of a node's children, and the first key below it. Label 0 is a key's end. */
  #childrenOf({ first, last, depth }: Branch): { labels: number[]; bounds: number[] } {
    const children = { labels: [] as number[], bounds: [] as number[] };
    for (let index = first, previous = -1; index < last; index++) {
      const label = depth < this.keys[index].length ? this.keys[index].charCodeAt(depth) : 0;
      if (label === previous) continue;
      children.labels.push(label);
      children.bounds.push(index);
      previous = label;
    }
    return children;
  }

  /** Places a node's children, and adds them to `waiting` so that the first comes off first. */
  #addChildren(branch: Branch, waiting: Branch[]): void {
    const { parent, first, last, depth } = branch;
    const { labels, bounds } = this.#childrenOf(branch);
    bounds.push(last);
    const base = this.#findBase(parent, labels);
    const offset = base ^ parent;
    this.#isBase.values[base] = 1;
    this.units.values[parent] |= offset < NEAR_OFFSETS ? offset << 10 : (offset << 2) | IS_FAR;
    if (labels[0] === 0) this.units.values[parent] |= ENDS_KEY;
    for (let child = labels.length - 1; child >= 0; child--) {
      const label = labels[child];
      this.units.values[base ^ label] = label || IS_VALUE | (this.values.get(this.keys[first]) ?? 0);
      if (label)
        waiting.push({ parent: base ^ label, first: bounds[child], last: bounds[child + 1], depth: depth + 1 });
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
