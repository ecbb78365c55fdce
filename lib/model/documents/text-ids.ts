import type { Tokenizer } from '../../text/tokenizer/index.js';
import { FRAME_LENGTH } from '../downstream/subwords.js';

/** The start of a text as a model reads it. The rest of a long document is never tokenized. */

const LIKELY_CHARACTERS_PER_TOKEN = 5;
/** Cutting a text can change the tokens of its last word, so that many more are read than are kept. */
const SPARE_TOKENS = 104;
/** A text that gives so few tokens is nearly all spaces. */
const MOST_CHARACTERS = 1_000_000;

export interface TextIds {
  /** With the tokens that open and close a sequence. */
  readonly ids: number[];
  readonly isCut: boolean;
}

export function textIds(tokenizer: Tokenizer, text: string, length: number): TextIds {
  const { bos, eos } = tokenizer.vocabulary;
  const room = length - FRAME_LENGTH;
  for (let read = (room + SPARE_TOKENS) * LIKELY_CHARACTERS_PER_TOKEN; ; read = Math.min(2 * read, MOST_CHARACTERS)) {
    const ids = tokenizer.encode(text.slice(0, read));
    if (read >= Math.min(text.length, MOST_CHARACTERS) || ids.length >= room + SPARE_TOKENS)
      return { ids: [bos, ...ids.slice(0, room), eos], isCut: ids.length > room || read < text.length };
  }
}
