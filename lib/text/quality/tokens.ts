import { memoised } from '../../algorithms/collections.js';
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
 * Its tables grow with what it has seen, so it serves one shard.
 */
export class WordSplitter {
  /** The text of each distinct token, by its number. */
  readonly texts: string[] = [];
  readonly characters = new NumberBuilder(Int32Array);
  readonly #kinds = new NumberBuilder(Uint8Array);
  readonly #tokens = new Map<string, number>();
  readonly #stretches = new WordTable();
  readonly #decoder = new TextDecoder('utf-8', { ignoreBOM: true });

  constructor(private readonly splitting: Splitting) {}

  split(bytes: Uint8Array): Int32Array {
    const table = this.#stretches;
    const tokens = new NumberBuilder(Int32Array, bytes.length >> 2);
    for (let at = 0; at < bytes.length; ) {
      for (const end = lineEnd(bytes, at, bytes.length); at <= end; at = table.wordEnd + 1) {
        const found = table.find(bytes, at, end);
        if (found === ABSENT) {
          tokens.append(this.#learn(bytes.subarray(at, table.wordEnd)));
        } else {
          const entries = table.entries.values;
          for (let index = 1; index <= entries[found]; index++) tokens.push(entries[found + index]);
        }
      }
    }
    return tokens.toArray();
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
    return memoised(this.#tokens, text, () => {
      const unlettered = NOT_PUNCTUATION.test(text) ? OTHER_WORD : MARK;
      this.#kinds.push(/\p{L}/u.test(text) ? LETTERED : unlettered);
      this.characters.push(characterCount(text));
      return this.texts.push(text) - 1;
    });
  }

  #learn(stretch: Uint8Array): number[] {
    const parts = this.#decoder.decode(stretch).split(OTHER_SPACE);
    const tokens = parts.flatMap((part) => splitStretch(part, this.splitting)).map((text) => this.tokenOf(text));
    this.#stretches.add(tokens);
    return tokens;
  }
}
