/**
 * Finds listed words in a class name, with a trie. A page has thousands of names, and this takes a few steps for each
 * letter and allocates nothing.
 */

const LETTERS = 26;
const STEPS = LETTERS + 1;
const LOWER_A = 0x61;
const LOWER_CASE_BIT = 0x20;

export interface Term {
  /** Two or more lower-case ASCII letters. */
  readonly word: string;
  /** Whether it must be a whole word of the name, as `ad` is in `top-ad` and in `topAd`, and is not in `head`. */
  readonly isWhole: boolean;
}

/** By byte: from 1 to 26 for a letter in either case, and 0 for anything else. */
const CODES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const letter = (byte | LOWER_CASE_BIT) - LOWER_A;
  return letter >= 0 && letter < LETTERS ? letter + 1 : 0;
});

/** The last three codes, five bits each. */
const TRIPLE_MASK = 2 ** 15 - 1;

function isBoundary(text: Uint8Array, at: number): boolean {
  if (at === 0 || CODES[text[at - 1]] === 0 || CODES[text[at]] === 0) return true;
  return text[at - 1] >= LOWER_A && text[at] < LOWER_A;
}

export class WordFinder<Found extends Term> {
  /** The node after node `n` and letter `l` is at `n * STEPS + l`. The root is 0, which no step leads to. */
  readonly #next: Uint16Array;
  /** By three codes, whether a term may start with them. */
  readonly #isStart = new Uint8Array(TRIPLE_MASK + 1);
  readonly #terms: (Found | undefined)[] = [undefined];

  constructor(terms: readonly Found[]) {
    this.#next = new Uint16Array(STEPS * terms.reduce((nodes, { word }) => nodes + word.length, 1));
    for (const term of terms) {
      let node = 0;
      for (let at = 0; at < term.word.length; at++) {
        const step = node * STEPS + CODES[term.word.charCodeAt(at)];
        this.#next[step] ||= this.#terms.push(undefined) - 1;
        node = this.#next[step];
      }
      this.#terms[node] = term;
      const [first, second, third = 0] = [...term.word].map((letter) => CODES[letter.charCodeAt(0)]);
      const triple = (first << 10) | (second << 5) | third;
      this.#isStart.fill(1, triple, triple + (third ? 1 : STEPS));
    }
  }

  /** The first place from `start` at which a term may start, or else `end`. Most names have none. */
  nextStart(text: Uint8Array, start: number, end: number): number {
    const isStart = this.#isStart;
    let triple = 0;
    for (let at = start; at <= end; at++) {
      triple = ((triple << 5) | CODES[text[at]]) & TRIPLE_MASK;
      if (isStart[triple]) return at - 2;
    }
    return end;
  }

  /** The longest term that starts at this place. The text must end in a byte that is no letter. */
  termAt(text: Uint8Array, start: number): Found | undefined {
    let found: Found | undefined;
    for (let at = start, node = 0; ; at++) {
      node = this.#next[node * STEPS + CODES[text[at]]];
      if (node === 0) return found;
      const term = this.#terms[node];
      if (term && (!term.isWhole || (isBoundary(text, start) && isBoundary(text, at + 1)))) found = term;
    }
  }
}
