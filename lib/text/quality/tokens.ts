import { NumberBuilder } from '../../arrow/builders.js';
import { lineEnd } from '../lines.js';
import { ABSENT, WordTable } from '../tokenizer/word-table.js';
import { type Splitting, splitStretch } from './splitting.js';

/** What datatrove counts as punctuation. A bullet or a currency sign other than the dollar is a word there. */
const NOT_PUNCTUATION = /[^!-/:-@[-`{-~\p{Cc}\p{Sentence_Terminal}—–”“„’´«»…►━∶％（），：；～、「」【】《》〈〉]/u;
const OTHER_SPACE = /\p{White_Space}/u;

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
 * Turns UTF-8 text into numbered tokens, splitting each distinct stretch between spaces once.
 * Its tables grow with what it has seen.
 */
export class WordSplitter {
  /** The text of each distinct token, by its number. */
  readonly texts: string[] = [];
  readonly characters = new NumberBuilder(Int32Array);
  readonly #kinds = new NumberBuilder(Uint8Array);
  readonly #tokens = new Map<string, number>();
  readonly #stretches = new WordTable();
  #found = new Int32Array(0);

  constructor(private readonly splitting: Splitting) {}

  /** How many distinct stretches it holds. */
  get size(): number {
    return this.#stretches.size;
  }

  /** The result is valid until the next call. */
  split(text: Uint8Array): Int32Array {
    const bytes = Buffer.from(text.buffer, text.byteOffset, text.length);
    const table = this.#stretches;
    // A token has a byte or more.
    if (this.#found.length < bytes.length) this.#found = new Int32Array(2 * bytes.length);
    const tokens = this.#found;
    let count = 0;
    for (let at = 0; at < bytes.length; ) {
      for (const end = lineEnd(bytes, at, bytes.length); at <= end; at = table.wordEnd + 1) {
        const found = table.find(bytes, at, end);
        if (found === ABSENT) {
          for (const token of this.#learn(bytes.toString('utf8', at, table.wordEnd))) tokens[count++] = token;
        } else {
          const entries = table.entries.values;
          for (let index = 1; index <= entries[found]; index++) tokens[count++] = entries[found + index];
        }
      }
    }
    return tokens.subarray(0, count);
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

  #learn(stretch: string): number[] {
    const tokens: number[] = [];
    const texts =
      this.splitting.usual.exec(stretch)?.slice(1) ??
      stretch.split(OTHER_SPACE).flatMap((part) => splitStretch(part, this.splitting));
    for (const text of texts) if (text) tokens.push(this.tokenOf(text));
    this.#stretches.add(tokens);
    return tokens;
  }
}
