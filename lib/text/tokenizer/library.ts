import type { NumberBuilder } from '../../arrow/builders.js';
import { DataError, messageOf } from '../../errors.js';
import { type Description, specialIdsOf } from './description.js';

/** Every other kind of tokenizer, such as RoBERTa's byte-level BPE, goes through Hugging Face's JavaScript library. */

export interface Encoder {
  /** Appends the ids of a stretch of UTF-8. */
  encodeInto(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void;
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
    post_processor: null,
    decoder: null,
  };
}

export async function libraryEncoder(described: Description): Promise<Encoder> {
  const { Tokenizer } = await import('@huggingface/tokenizers');
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  try {
    const tokenizer = new Tokenizer(withoutSpecialTokens(described), {});
    return {
      encodeInto(bytes, start, end, ids): void {
        ids.append(tokenizer.encode(decoder.decode(bytes.subarray(start, end)), { add_special_tokens: false }).ids);
      },
    };
  } catch (error) {
    throw new DataError(`this kind of tokenizer is not supported (${messageOf(error)})`);
  }
}
