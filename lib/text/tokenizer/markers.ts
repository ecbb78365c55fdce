import { DataError } from '../../messages/errors.js';
import type { Tokenizer } from './index.js';

/** The tokens that mark the start and the end of a document. A tokenizer.json does not say which they are. */

type Role = 'bos' | 'eos';

/** The first that a tokenizer has as a special token is its own. */
const USUAL_SPELLINGS: Record<Role, readonly string[]> = {
  bos: ['<s>', '<|begin_of_text|>', '<|startoftext|>', '<bos>', '<｜begin▁of▁sentence｜>', '[BOS]', '[CLS]'],
  eos: ['</s>', '<|end_of_text|>', '<|endoftext|>', '<eos>', '<｜end▁of▁sentence｜>', '[EOS]', '[SEP]'],
};
const MOST_LISTED = 8;

function listSpecialTokens({ specialTokens }: Tokenizer): string {
  if (specialTokens.length === 0) return 'It has no special token';
  const more = specialTokens.length > MOST_LISTED ? ` and ${specialTokens.length - MOST_LISTED} more` : '';
  return `Its special tokens are ${specialTokens.slice(0, MOST_LISTED).join(', ')}${more}`;
}

/** The id of the token that is named, or with `true` of the tokenizer's own. */
export function markerId(tokenizer: Tokenizer, role: Role, wanted: boolean | string): number | undefined {
  if (wanted === false) return undefined;
  const token = wanted === true ? USUAL_SPELLINGS[role].find((one) => tokenizer.specialTokens.includes(one)) : wanted;
  const id = token === undefined ? undefined : tokenizer.idOf(token);
  if (id !== undefined) return id;
  const lack =
    wanted === true
      ? `it has no ${role === 'bos' ? 'start' : 'end'} token of a usual name, so give "${role}" the token itself`
      : `it has no token ${JSON.stringify(wanted)}, which "${role}" names`;
  throw new DataError(`${tokenizer.name}: ${lack}. ${listSpecialTokens(tokenizer)}.`);
}
