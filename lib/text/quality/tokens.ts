import { memoised } from '../../collections.js';
import { type Splitting, splitStretch } from './splitting.js';

export interface Token {
  /** The same for equal tokens. */
  readonly id: number;
  readonly text: string;
  readonly characters: number;
  readonly hasLetter: boolean;
  readonly isPunctuation: boolean;
}

/** What datatrove counts as punctuation. A bullet or a currency sign other than the dollar is a word there. */
const PUNCTUATION = /^[!-/:-@[-`{-~\p{Cc}\p{Sentence_Terminal}—–”“„’´«»…►━∶％（），：；～、「」【】《》〈〉]+$/u;
const STRETCH = /\P{White_Space}+/gu;

/** Code points, where `length` counts UTF-16 units. */
export function characterCount(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0);
}

/** Splits each distinct stretch once. Its tables grow with what it has seen, so it serves one shard. */
export class WordSplitter {
  readonly #tokens = new Map<string, Token>();
  readonly #stretches = new Map<string, Token[]>();

  constructor(private readonly splitting: Splitting) {}

  split(text: string): Token[] {
    const tokens: Token[] = [];
    for (const stretch of text.match(STRETCH) ?? []) {
      for (const token of this.#stretches.get(stretch) ?? this.#learn(stretch)) tokens.push(token);
    }
    return tokens;
  }

  #learn(stretch: string): Token[] {
    const tokens = splitStretch(stretch, this.splitting).map((text) =>
      memoised(this.#tokens, text, () => ({
        id: this.#tokens.size,
        text,
        characters: characterCount(text),
        hasLetter: /\p{L}/u.test(text),
        isPunctuation: PUNCTUATION.test(text),
      })),
    );
    this.#stretches.set(stretch, tokens);
    return tokens;
  }
}
