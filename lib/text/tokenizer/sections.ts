import type { NumberBuilder } from '../../arrow/builders.js';
import type { AddedToken, Description } from './description.js';
import type { Encoder } from './encoder.js';
import { normalizerOf } from './steps.js';

/**
 * What Hugging Face's Rust library does before it cuts a text into words. It takes out the added tokens that are matched
 * as written, normalises the sections between them, and takes out those that are matched in normal form.
 */

/** `isFirst` says that the section is the start of its text. It is never empty. */
export type SectionEncoder = (text: string, isFirst: boolean, ids: NumberBuilder<Int32Array>) => void;

const WORD_CHARACTER = String.raw`[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]`;
const ENDS_IN_WORD = new RegExp(`${WORD_CHARACTER}$`, 'u');
const STARTS_WITH_WORD = new RegExp(`^${WORD_CHARACTER}`, 'u');
const SPACE = /\p{White_Space}/u;

/** A character is at most two code units. */
function touchesWord(text: string, start: number, end: number): boolean {
  return (
    ENDS_IN_WORD.test(text.slice(Math.max(0, start - 2), start)) || STARTS_WITH_WORD.test(text.slice(end, end + 2))
  );
}

/** Gives each added token its id, and the text between them to `encodeRest`. Special tokens stay in that text. */
function takingOut(tokens: readonly AddedToken[], encodeRest: SectionEncoder): SectionEncoder {
  const byContent = new Map(tokens.filter(({ content }) => content).map((token) => [token.content, token]));
  if ([...byContent.values()].every(({ special }) => special)) return encodeRest;
  const longestFirst = [...byContent.keys()].sort((one, other) => other.length - one.length);
  const pattern = new RegExp(longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  return (text, isFirst, ids) => {
    let done = 0;
    for (const { 0: content, index } of text.matchAll(pattern)) {
      const { id, special, single_word, lstrip, rstrip } = byContent.get(content) as AddedToken;
      let [start, end] = [index, index + content.length];
      if (special || (single_word && touchesWord(text, start, end))) continue;
      while (lstrip && start > done && SPACE.test(text[start - 1])) start--;
      while (rstrip && end < text.length && SPACE.test(text[end])) end++;
      if (start > done) encodeRest(text.slice(done, start), isFirst && done === 0, ids);
      ids.push(id);
      done = end;
    }
    if (done < text.length) encodeRest(text.slice(done), isFirst && done === 0, ids);
  };
}

export function sectionEncoder({ normalizer, added_tokens }: Description, encodeSection: SectionEncoder): Encoder {
  const normalize = normalizer ? normalizerOf(normalizer) : (text: string): string => text;
  const isNormalized = ({ normalized, special }: AddedToken): boolean => Boolean(normalized ?? !special);
  const inNormalForm = added_tokens
    .filter(isNormalized)
    .map((token) => ({ ...token, content: normalize(token.content) }));
  const encodeNormal = takingOut(inNormalForm, encodeSection);
  const encodeWritten = takingOut(
    added_tokens.filter((token) => !isNormalized(token)),
    (text, isFirst, ids) => {
      const normal = normalize(text);
      if (normal) encodeNormal(normal, isFirst, ids);
    },
  );
  return {
    encodeInto(bytes, start, end, ids): void {
      if (end > start)
        encodeWritten(Buffer.from(bytes.buffer, bytes.byteOffset + start, end - start).toString(), true, ids);
    },
  };
}
