import { sortedOrder } from '../../../algorithms/sorting.js';
import { ListBuilder, NumberBuilder, TextBuilder } from '../../../arrow/builders.js';
import type { CharacterMap } from '../character-map.js';
import { WORD_MARK } from '../unigram.js';
import { WordTable } from '../word-table.js';
import type { WordCounts } from './sample.js';

/**
 * As in SentencePiece, no piece crosses a space, a change of script or a character outside the alphabet. So training
 * needs only the distinct spans between these, with their counts: `▁l'homme,` is `▁l`, `'`, `homme` and `,`.
 */

export interface Spans {
  readonly alphabet: readonly string[];
  /** Indexes in the alphabet. Span `i` is from `offsets[i]` up to `offsets[i + 1]`. */
  readonly characters: Uint32Array;
  readonly offsets: Int32Array;
  readonly counts: Int32Array;
}

/** Longer runs are cut, so that the probability of a span stays within the range of a double. */
export const LONGEST_SPAN = 28;
/** Bounds memory. Past it, the rarest spans are left out. */
const MOST_CHARACTERS = 6_000_000;
const CODE_POINTS = 0x110000;

const SCRIPTS = [
  ...['Latin', 'Common', 'Cyrillic', 'Greek', 'Arabic', 'Hebrew', 'Devanagari', 'Thai', 'Hangul'].map(
    (script) => `\\p{Script=${script}}`,
  ),
  '\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}ー',
];
/** The last choice takes every script that is not listed. */
const SCRIPT_RUN = new RegExp(
  [...SCRIPTS.map((script) => `${script}\\p{Script=Inherited}`), `^${SCRIPTS.join('')}`]
    .map((characters) => `[${characters}]{1,${LONGEST_SPAN - 1}}`)
    .join('|'),
  'gu',
);

function textOf(bytes: Uint8Array, start: number, end: number): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset + start, end - start).toString();
}

function countScriptRuns(samples: Iterable<WordCounts>, characterMap: CharacterMap): WordTable {
  const words = new WordTable();
  for (const { word, count } of samples) {
    for (let row = 0; row < count.length; row++) {
      words.tally(word.values, word.offsets[row], word.offsets[row + 1], count[row]);
    }
  }
  const runs = new WordTable();
  const scratch = new TextBuilder();
  const normalise = characterMap.normaliser();
  words.forEach((bytes, start, end, count) => {
    const normal = normalise(bytes.subarray(start, end));
    for (const word of textOf(normal, 0, normal.length).split(' ')) {
      if (word === '') continue;
      scratch.length = 0;
      scratch.appendString(WORD_MARK + word.match(SCRIPT_RUN)?.join(' '));
      runs.tally(scratch.values, 0, scratch.length, count);
    }
  });
  return runs;
}

/** The commonest code points, which together make `coverage` of the text. */
function chooseAlphabet(codes: Uint32Array, offsets: Int32Array, counts: Int32Array, coverage: number): number[] {
  const frequencies = new Float64Array(CODE_POINTS);
  let total = 0;
  for (let run = 0; run < counts.length; run++) {
    for (let at = offsets[run]; at < offsets[run + 1]; at++) frequencies[codes[at]] += counts[run];
    total += counts[run] * (offsets[run + 1] - offsets[run]);
  }
  const seen: number[] = [];
  // NUL cannot be in a piece.
  for (let code = 1; code < CODE_POINTS; code++) if (frequencies[code] > 0) seen.push(code);
  const alphabet: number[] = [];
  let covered = 0;
  for (const code of seen.sort((one, other) => frequencies[other] - frequencies[one])) {
    if (covered < coverage * total || code === WORD_MARK.charCodeAt(0)) alphabet.push(code);
    covered += frequencies[code];
  }
  return alphabet;
}

export function findSpans(samples: Iterable<WordCounts>, characterMap: CharacterMap, coverage: number): Spans {
  const runs = new ListBuilder(Uint32Array);
  const runCounts = new NumberBuilder(Int32Array);
  countScriptRuns(samples, characterMap).forEach((bytes, start, end, count) => {
    for (const character of textOf(bytes, start, end)) runs.push(character.codePointAt(0) as number);
    runs.endRow();
    runCounts.push(count);
  });
  const { values: codes, offsets } = runs.toColumn();
  const alphabet = chooseAlphabet(codes, offsets, runCounts.toArray(), coverage);
  const indexOf = new Int32Array(CODE_POINTS).fill(-1);
  for (const [index, code] of alphabet.entries()) indexOf[code] = index;

  const spans = new ListBuilder(Uint32Array);
  const counts = new NumberBuilder(Int32Array);
  for (const run of sortedOrder(Uint32Array.from(runCounts.toArray())).reverse()) {
    if (spans.length >= MOST_CHARACTERS) break;
    for (let at = offsets[run]; at <= offsets[run + 1]; at++) {
      if (at < offsets[run + 1] && indexOf[codes[at]] >= 0) {
        spans.push(indexOf[codes[at]]);
      } else if (spans.rowLength > 0) {
        spans.endRow();
        counts.push(runCounts.values[run]);
      }
    }
  }
  return {
    alphabet: alphabet.map((code) => String.fromCodePoint(code)),
    characters: spans.toArray(),
    offsets: spans.toColumn().offsets,
    counts: counts.toArray(),
  };
}
