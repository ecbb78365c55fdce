import { NumberBuilder } from '../../arrow/builders.js';
import { KernelMemory, Scratch } from '../../kernels/memory.js';
import { wordCache } from '../../kernels/tables.js';
import { type Splitting, splitStretch } from './splitting.js';

/** What datatrove counts as punctuation. A bullet or a currency sign other than the dollar is a word there. */
const NOT_PUNCTUATION = /[^!-/:-@[-`{-~\p{Cc}\p{Sentence_Terminal}—–”“„’´«»…►━∶％（），：；～、「」【】《》〈〉]/u;
const OTHER_SPACE = /\p{White_Space}/u;

const CACHE_BYTES = 24 << 20;
const CACHED_TOKEN_BYTES = 16;

interface Kernel {
  split(text: number, length: number, tokens: number): number;
}

const MARK = 0;
const LETTERED = 1;
const OTHER_WORD = 2;

function kindOf(token: string): number {
  if (/\p{L}/u.test(token)) return LETTERED;
  return NOT_PUNCTUATION.test(token) ? OTHER_WORD : MARK;
}

/** Code points, where `length` counts UTF-16 units. */
export function characterCount(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0);
}

/** What the rules ask of a text's tokens. A word is a token that is not punctuation. */
export interface TokenCounts {
  readonly words: number;
  readonly wordCharacters: number;
  readonly withLetter: number;
}

/**
 * Turns UTF-8 text into numbered tokens, with a cache of how each stretch between spaces is split.
 * Its list of tokens grows with what it has seen.
 */
export class WordSplitter {
  /** The text of each distinct token, by its number. */
  readonly texts: string[] = [];
  readonly characters = new NumberBuilder(Int32Array);
  readonly #kinds = new NumberBuilder(Uint8Array);
  readonly #tokens = new Map<string, number>();
  readonly #memory = new KernelMemory();
  readonly #text = new Scratch(this.#memory);
  readonly #found = new Scratch(this.#memory);
  readonly #kernel = this.#memory.start<Kernel>('stretches', wordCache(this.#memory, CACHE_BYTES, CACHED_TOKEN_BYTES), {
    learn: (start: number, length: number, tokens: number) => this.#learn(start, length, tokens),
  });
  /** Views of the kernel's memory. */
  #bytes: Buffer = Buffer.alloc(0);
  #numbers: Int32Array = new Int32Array(0);

  constructor(private readonly splitting: Splitting) {}

  /** The result is valid until the next call. */
  split(text: Uint8Array): Int32Array {
    // A token has a byte or more.
    const found = this.#found.reserve(Int32Array.BYTES_PER_ELEMENT * text.length);
    const start = this.#text.hold(text);
    const { buffer } = this.#memory.bytes;
    if (this.#bytes.buffer !== buffer) [this.#bytes, this.#numbers] = [Buffer.from(buffer), new Int32Array(buffer)];
    return this.#memory.view(Int32Array, found, this.#kernel.split(start, text.length, found));
  }

  count(tokens: Int32Array): TokenCounts {
    const kinds = this.#kinds.values;
    const counts = { words: 0, wordCharacters: 0, withLetter: 0 };
    for (let at = 0; at < tokens.length; at++) {
      const kind = kinds[tokens[at]];
      if (kind === MARK) continue;
      counts.words++;
      counts.wordCharacters += this.characters.values[tokens[at]];
      if (kind === LETTERED) counts.withLetter++;
    }
    return counts;
  }

  tokenOf(text: string): number {
    const known = this.#tokens.get(text);
    if (known !== undefined) return known;
    this.#kinds.push(kindOf(text));
    this.characters.push(characterCount(text));
    this.#tokens.set(text, this.texts.length);
    return this.texts.push(text) - 1;
  }

  #learn(start: number, length: number, tokens: number): number {
    const stretch = this.#bytes.toString('utf8', start, start + length);
    const usual = this.splitting.usual.exec(stretch);
    const texts = usual ?? stretch.split(OTHER_SPACE).flatMap((part) => splitStretch(part, this.splitting));
    let count = 0;
    // A match begins with the whole stretch.
    for (let at = usual ? 1 : 0; at < texts.length; at++)
      if (texts[at]) this.#numbers[(tokens >>> 2) + count++] = this.tokenOf(texts[at]);
    return count;
  }
}
