import { TextBuilder } from '../../arrow/builders.js';
import { stringAt, type TextColumn } from '../../arrow/columns.js';
import { PUNCTUATION, strip } from '../ccnet.js';

/** What an n-gram model reads: text in some normal form, in which each line is a sentence. */

export type Normalisation = 'none' | 'ccnet';

const MARK_OR_CONTROL = /[\p{Mn}\p{Cc}]/gu;
const DIGIT = /\p{Nd}/gu;
const REPLACED = new RegExp(`[${[...PUNCTUATION.keys()].join('')}]`, 'gu');

/**
 * CCNet's form for its language models (cc_net, text_normalizer.py): lower case, no accents, 0 for every digit, and
 * ASCII punctuation. It deletes LF with the other control characters, so a document becomes one sentence.
 */
export function languageModelForm(text: string): string {
  return strip(text)
    .toLowerCase()
    .normalize('NFD')
    .replace(MARK_OR_CONTROL, '')
    .replace(DIGIT, '0')
    .replace(REPLACED, (mark) => PUNCTUATION.get(mark) as string);
}

export function normalised(texts: TextColumn, normalisation: Normalisation): TextColumn {
  if (normalisation === 'none') return texts;
  const forms = new TextBuilder(texts.values.length);
  for (let row = 0; row < texts.offsets.length - 1; row++) forms.addString(languageModelForm(stringAt(texts, row)));
  return forms.toColumn();
}
