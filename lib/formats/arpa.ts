import { TextBuilder } from '../arrow/builders.js';
import type { TextColumn } from '../arrow/columns.js';
import { LF } from '../text/lines.js';

/** The ARPA format of n-gram models: its fixed words, and how it is written. */

export const START_WORD = '<s>';
export const END_WORD = '</s>';
export const UNKNOWN_WORD = '<unk>';
export const DATA_LINE = '\\data\\';
export const END_LINE = '\\end\\';

export function sectionLine(order: number): string {
  return `\\${order}-grams:`;
}

export function arpaHeader(counts: readonly number[]): string {
  return `${DATA_LINE}\n${counts.map((count, index) => `ngram ${index + 1}=${count}\n`).join('')}`;
}

const [TAB, SPACE, MINUS, POINT, ZERO] = Buffer.from('\t -.0');
const DECIMALS = 6;
/** A sign, the two digits that single precision can need, the point and the decimals. */
const LONGEST_NUMBER = 4 + DECIMALS;

/** Several times faster than `toFixed`. */
function appendLogarithm(text: TextBuilder, logarithm: number): void {
  let units = Math.max(0, Math.round(-logarithm * 10 ** DECIMALS));
  if (units === 0) {
    text.push(ZERO);
    return;
  }
  text.reserve(LONGEST_NUMBER);
  const { values, length: start } = text;
  text.length += units < 10 ** (DECIMALS + 1) ? LONGEST_NUMBER - 1 : LONGEST_NUMBER;
  const point = text.length - 1 - DECIMALS;
  values[start] = MINUS;
  values[point] = POINT;
  for (let at = text.length - 1; at > start; at--) {
    if (at === point) continue;
    values[at] = ZERO + (units % 10);
    units = (units / 10) | 0;
  }
}

/**
 * The lines of some n-grams, as one row of text. `grams` has a column of word ids for each place, and `words` a character
 * for each byte. `valuesOf` gives a row's probability and backoff, as logarithms, or nothing to leave it out.
 */
export function arpaLines(
  grams: readonly Uint32Array[],
  valuesOf: (row: number) => ArrayLike<number> | undefined,
  words: readonly string[],
  hasBackoffs: boolean,
): TextColumn {
  const spellings = new TextBuilder();
  for (const word of words) spellings.addRow(Buffer.from(word, 'latin1'));
  const { values: letters, offsets } = spellings.toColumn();
  const text = new TextBuilder();
  for (let row = 0; row < grams[0].length; row++) {
    const values = valuesOf(row);
    if (!values) continue;
    appendLogarithm(text, values[0]);
    for (let place = 0; place < grams.length; place++) {
      const word = grams[place][row];
      text.push(place === 0 ? TAB : SPACE);
      for (let at = offsets[word]; at < offsets[word + 1]; at++) text.push(letters[at]);
    }
    if (hasBackoffs) {
      text.push(TAB);
      appendLogarithm(text, values[1]);
    }
    text.push(LF);
  }
  text.endRow();
  return text.toColumn();
}
