import { Tokenizer } from '@huggingface/tokenizers';
import { DataError, messageOf } from '../../messages/errors.js';
import { type Description, specialIdsOf } from './description.js';
import { checkText, type Encoder } from './encoder.js';
import { sectionEncoder } from './sections.js';
import { preTokenizerOf, refuse } from './steps.js';

/** Every other kind of tokenizer, such as BERT's WordPiece, goes through the models of Hugging Face's JavaScript library. */

/** The model alone. Its special tokens are hidden from the library, which would otherwise find them in the text. */
function bareModel(described: Description): Description {
  const specialIds = specialIdsOf(described);
  const { vocab } = described.model;
  const hidden = Array.isArray(vocab)
    ? vocab.map(([piece, score], id) => [specialIds.has(id) ? `\ud800${piece}` : piece, score] as const)
    : vocab;
  return {
    ...described,
    added_tokens: [],
    model: { ...described.model, vocab: hidden },
    normalizer: null,
    pre_tokenizer: null,
    post_processor: null,
    decoder: null,
  };
}

function libraryTokenizer(described: Description): Tokenizer {
  try {
    // A WordLevel model is told of its unknown token only in this way.
    return new Tokenizer(bareModel(described), { unk_token: described.model.unk_token });
  } catch (error) {
    throw new DataError(`this kind of tokenizer is not supported (${messageOf(error)})`);
  }
}

export function libraryEncoder(described: Description): Encoder {
  // Rust tells the first word by its place in the original text, which an earlier step would hide from us.
  const isAlone = !described.normalizer && described.pre_tokenizer?.type === 'Metaspace';
  if (!isAlone && JSON.stringify(described.pre_tokenizer).includes('"prepend_scheme":"first"'))
    refuse('Metaspace, with prepend_scheme "first" after another step,');
  const cut = described.pre_tokenizer && preTokenizerOf(described.pre_tokenizer);
  const tokenizer = libraryTokenizer(described);
  return sectionEncoder(described, (text, isFirst, ids) => {
    checkText(text);
    Object.assign(tokenizer, { pre_tokenizer: cut && ((section: string): string[] => cut(section, isFirst)) });
    ids.append(tokenizer.encode(text, { add_special_tokens: false }).ids);
  });
}
