import { TextBuilder } from '../../arrow/builders.js';
import { rowOf, stringAt, type TextColumn } from '../../arrow/columns.js';
import { PUNCTUATION, strip } from '../ccnet.js';

/** What an n-gram model reads: text in some normal form, in which each line is a sentence. */

export type Normalisation = 'none' | 'ccnet';

const MARK_OR_CONTROL = /[\p{Mn}\p{Cc}]/gu;
const EDGE_BYTES = 4;
/** A Hangul syllable becomes three letters. */
const MOST_GROWTH = 3;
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

/** The form of these depends on what is beside them: a capital sigma, and the marks that stay and may be reordered. */
const NEEDS_CONTEXT = /[Σ\p{Mc}]/u;
const ASCII_FORMS = Int16Array.from({ length: 0x80 }, (_, code) => formAlone(String.fromCharCode(code))[0] ?? -1);
/** By code point. It is null for one that needs its context. */
const otherForms = new Map<number, Uint8Array | null>();

function formAlone(character: string): Uint8Array {
  return Buffer.from(languageModelForm(`a${character}a`).slice(1, -1));
}

function otherFormAt(bytes: Uint8Array, start: number, length: number): Uint8Array | null {
  let codePoint = bytes[start] & (0x7f >> length);
  for (let at = start + 1; at < start + length; at++) codePoint = (codePoint << 6) | (bytes[at] & 0x3f);
  const known = otherForms.get(codePoint);
  if (known !== undefined) return known;
  const character = String.fromCodePoint(codePoint);
  const form = NEEDS_CONTEXT.test(character.normalize('NFD')) ? null : formAlone(character);
  otherForms.set(codePoint, form);
  return form;
}

/** Appends the form of a text a character at a time, which is several times faster, unless it has one that needs its context. */
function appendByCharacter(text: Uint8Array, forms: TextBuilder): boolean {
  forms.reserve(MOST_GROWTH * text.length);
  const { values } = forms;
  let { length } = forms;
  for (let at = 0; at < text.length; ) {
    if (text[at] < 0x80) {
      const form = ASCII_FORMS[text[at++]];
      if (form >= 0) values[length++] = form;
      continue;
    }
    const size = Math.clz32(~text[at] << 24);
    const form = otherFormAt(text, at, size);
    if (!form) return false;
    for (let index = 0; index < form.length; index++) values[length++] = form[index];
    at += size;
  }
  forms.length = length;
  return true;
}

function isStripped(text: Uint8Array): boolean {
  const edges = [text.subarray(0, EDGE_BYTES), text.subarray(-EDGE_BYTES)].map((edge) => Buffer.from(edge).toString());
  return strip(edges.join('')).length === edges[0].length + edges[1].length;
}

export function normalised(texts: TextColumn, normalisation: Normalisation): TextColumn {
  if (normalisation === 'none') return texts;
  const forms = new TextBuilder(texts.values.length);
  for (let row = 0; row < texts.offsets.length - 1; row++) {
    const given = rowOf(texts, row);
    const text = isStripped(given) ? given : Buffer.from(strip(stringAt(texts, row)));
    if (!appendByCharacter(text, forms)) forms.appendString(languageModelForm(stringAt(texts, row)));
    forms.endRow();
  }
  return forms.toColumn();
}
