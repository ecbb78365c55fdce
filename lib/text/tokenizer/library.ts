import type { NumberBuilder } from '../../arrow/builders.js';
import { DataError, messageOf } from '../../messages/errors.js';
import { type Description, specialIdsOf } from './description.js';

/** Every other kind of tokenizer, such as RoBERTa's byte-level BPE, goes through the models of Hugging Face's JavaScript library. */

export interface Encoder {
  /** Appends the ids of a stretch of UTF-8. */
  encodeInto(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void;
}

/** An encoder needs tens of bytes for each byte that it takes at once. */
const MOST_STRETCH_BYTES = 4_000_000;

export function checkStretch(bytes: number, what: string): void {
  if (bytes > MOST_STRETCH_BYTES)
    throw new DataError(`this tokenizer takes ${what} of 4 MB at most. Cut the text into lines.`);
}

/** Hides the special tokens from the library, which would otherwise find them in the text. */
function withoutSpecialTokens(described: Description): Description {
  const specialIds = specialIdsOf(described);
  const { vocab } = described.model;
  const hidden = Array.isArray(vocab)
    ? vocab.map(([piece, score], id) => [specialIds.has(id) ? `\ud800${piece}` : piece, score] as const)
    : vocab;
  return {
    ...described,
    added_tokens: described.added_tokens.filter(({ special }) => !special),
    model: { ...described.model, vocab: hidden },
    normalizer: null,
    pre_tokenizer: null,
    post_processor: null,
    decoder: null,
  };
}

export async function libraryEncoder(described: Description): Promise<Encoder> {
  const { Tokenizer } = await import('@huggingface/tokenizers');
  const { normalizerOf, preTokenizerOf, refuse } = await import('./steps.js');
  // Rust tells the first word by its place in the original text, which an earlier step would hide from us.
  const isAlone = !described.normalizer && described.pre_tokenizer?.type === 'Metaspace';
  if (!isAlone && JSON.stringify(described.pre_tokenizer).includes('"prepend_scheme":"first"'))
    refuse('Metaspace, with prepend_scheme "first" after another step,');
  const normalize = described.normalizer && normalizerOf(described.normalizer);
  const cut = described.pre_tokenizer && preTokenizerOf(described.pre_tokenizer);
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  try {
    const tokenizer = new Tokenizer(withoutSpecialTokens(described), {});
    const preTokenize =
      cut && ((text: string, place: { section_index: number }) => cut(text, place.section_index === 0));
    Object.assign(tokenizer, { normalizer: normalize, pre_tokenizer: preTokenize });
    return {
      encodeInto(bytes, start, end, ids): void {
        checkStretch(end - start, 'a line');
        ids.append(tokenizer.encode(decoder.decode(bytes.subarray(start, end)), { add_special_tokens: false }).ids);
      },
    };
  } catch (error) {
    throw new DataError(`this kind of tokenizer is not supported (${messageOf(error)})`);
  }
}
