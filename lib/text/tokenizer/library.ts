import { Tokenizer } from '@huggingface/tokenizers';
import { DataError, messageOf } from '../../messages/errors.js';
import { type Description, pairOf, specialIdsOf } from './description.js';
import { checkText, type Encoder } from './encoder.js';
import { sectionEncoder } from './sections.js';
import { preTokenizerOf, refuse } from './steps.js';

/** Every other kind of tokenizer, such as BERT's WordPiece, goes through the models of Hugging Face's JavaScript library. */

/** Hides the special tokens from the library, whose model could otherwise make one out of text. */
function withoutSpecialTokens(described: Description): Description['model'] {
  const { model } = described;
  const specialIds = specialIdsOf(described);
  if (Array.isArray(model.vocab)) {
    const vocab = model.vocab.map(
      ([piece, score], id) => [specialIds.has(id) ? `\ud800${piece}` : piece, score] as const,
    );
    return { ...model, vocab };
  }
  const entries = Object.entries(model.vocab);
  const hidden = new Set(
    entries.filter(([piece, id]) => specialIds.has(id) && piece !== model.unk_token).map(([piece]) => piece),
  );
  const vocab = Object.fromEntries(entries.filter(([piece]) => !hidden.has(piece)));
  if (!Array.isArray(model.merges)) return { ...model, vocab };
  const merges = model.merges.filter((merge, index) => !hidden.has(pairOf(merge, index).join('')));
  return { ...model, vocab, merges };
}

function libraryTokenizer(described: Description): Tokenizer {
  const model = withoutSpecialTokens(described);
  const noSteps = { normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null };
  try {
    // A WordLevel model is told of its unknown token only by the second argument.
    return new Tokenizer({ model, added_tokens: [], ...noSteps }, { unk_token: model.unk_token });
  } catch (error) {
    throw new DataError(`this kind of tokenizer is not supported (${messageOf(error)})`);
  }
}

/** BPE with no unknown token leaves out a character that it lacks. Rust does so before it merges, and the library after. */
function knownPartOf({ model }: Description): (word: string) => string {
  const leavesOut = model.merges && !model.unk_token && !model.byte_fallback && !model.end_of_word_suffix;
  return leavesOut
    ? (word) => [...word].filter((letter) => Object.hasOwn(model.vocab, letter)).join('')
    : (word) => word;
}

export function libraryEncoder(described: Description): Encoder {
  // Rust tells the first word by its place in the original text, which an earlier step would hide from us.
  const isAlone = !described.normalizer && described.pre_tokenizer?.type === 'Metaspace';
  if (!isAlone && JSON.stringify(described.pre_tokenizer).includes('"prepend_scheme":"first"'))
    refuse('Metaspace, with prepend_scheme "first" after another step,');
  if (described.model.merges && described.model.continuing_subword_prefix)
    refuse('BPE, with a continuing_subword_prefix,');
  const cut = described.pre_tokenizer ? preTokenizerOf(described.pre_tokenizer) : (text: string): string[] => [text];
  const knownPart = knownPartOf(described);
  const tokenizer = libraryTokenizer(described);
  return sectionEncoder(described, (text, isFirst, ids) => {
    checkText(text);
    Object.assign(tokenizer, { pre_tokenizer: (section: string): string[] => cut(section, isFirst).map(knownPart) });
    ids.append(tokenizer.encode(text, { add_special_tokens: false }).ids);
  });
}
