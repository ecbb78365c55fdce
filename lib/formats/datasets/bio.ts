import { OUTSIDE, spansOf, tagsOf } from '../../metrics/spans.js';
import type { DatasetFile } from './dataset-file.js';
import type { Sentence } from './sentence.js';
import { type Row, readTable, type Table } from './table.js';

/**
 * A word on each line, and a blank line after each sentence. The tags are in the last column that holds tags, and the
 * words in the first other one that is not a count. IOB1, BIOES and BILOU become BIO, with types in capitals.
 */

/** Counted from 1. */
export interface BioColumns {
  readonly 'word-column'?: number;
  readonly 'tag-column'?: number;
}

const TAG = /^(?:O|[BIESLU][-_]\S+)$/i;
const TAG_HEADING = /^(?:(?:ner?|bio|iob|entity)(?:[-_ ]?(?:tag|label))?|tag|label)s?$/i;
const WORD_HEADING = /^(?:words?|tokens?|forms?)$/i;
const DOCUMENT_START = '-DOCSTART-';

/** The columns, counted from 0, and the line of the header, which may have a title above it. */
function findColumns({ sample, width }: Table, given: BioColumns): { word: number; tag: number; headerLine: number } {
  const rows = sample.filter(({ cells }) => cells.length === width);
  const columns = Array.from({ length: width }, (_, column) => column);
  const mostly = (column: number, pattern: RegExp): boolean =>
    rows.filter(({ cells }) => pattern.test(cells[column])).length > rows.length / 2;
  const tag = (given['tag-column'] ?? (columns.findLastIndex((column) => mostly(column, TAG)) + 1 || width)) - 1;
  const first = rows.find(({ cells }) => TAG.test(cells[tag]) || TAG_HEADING.test(cells[tag]));
  const header = first && !TAG.test(first.cells[tag]) ? first : undefined;
  const others = columns.filter((column) => column !== tag);
  const named = others.find((column) => header && WORD_HEADING.test(header.cells[column]));
  const word = named ?? others.find((column) => !mostly(column, /^\d+$/)) ?? others[0];
  return { word: (given['word-column'] ?? word + 1) - 1, tag, headerLine: header?.line ?? 0 };
}

function toBio(tags: readonly string[]): string[] {
  const marked = tags.map((tag, word) => {
    if (tag === OUTSIDE) return tag;
    const opens = 'BSU'.includes(tag[0]) || 'ELSU'.includes(tags[word - 1]?.[0] ?? OUTSIDE);
    return `${opens ? 'B' : 'I'}-${tag.slice(2)}`;
  });
  return tagsOf(spansOf(marked), tags.length);
}

export async function* readBio(file: DatasetFile, given: BioColumns): AsyncGenerator<Sentence> {
  const table = await readTable(file, { separators: ['\t', ',', ';', '|', ' '], leastWidth: 2, hasLongCells: false });
  const { word, tag, headerLine } = findColumns(table, given);
  const width = Math.max(table.width, word + 1, tag + 1);
  const block: Row[] = [];
  const end = (): Sentence[] => {
    const rows = block.splice(0);
    if (rows.length === 0) return [];
    file.checkLength(rows[0].line, rows.length);
    const tags = rows.map(({ cells }) => cells[tag].toUpperCase());
    return [{ words: rows.map(({ cells }) => cells[word]), entities: toBio(tags) }];
  };

  for await (const row of table.rows) {
    const { cells, line } = row;
    if (line <= headerLine) continue;
    if (cells.length === 0 || cells[0].startsWith(DOCUMENT_START)) {
      yield* end();
      continue;
    }
    const isWord = cells.length === width && TAG.test(cells[tag]);
    if (!isWord && cells[0].startsWith('#') && block.length === 0) continue;
    if (cells.length !== width)
      file.fail(line, `expected ${width} columns with a word and a tag, found ${cells.length}`);
    if (!isWord) file.fail(line, `the tag is "${cells[tag]}", expected O, B-TYPE or I-TYPE`);
    if (cells[word] === '') file.fail(line, `column ${word + 1} has no word`);
    block.push(row);
  }
  yield* end();
}
