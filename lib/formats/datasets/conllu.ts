import type { DatasetFile, Line } from './dataset-file.js';
import { type Labels, NO_HEAD, type Sentence } from './sentence.js';

/**
 * CoNLL-U, checked as the CoNLL 2018 scorer checks it. A range line is a token whose parts are the words. An empty
 * node is neither. Beyond the format, the last blank line may be missing, columns may be set apart by spaces, tags
 * and relations may be in any letter case, and a sentence may have no tree at all.
 */

const COLUMNS = 10;
const [ID, FORM, UPOS, HEAD, RELATION] = [0, 1, 3, 6, 7];
const UNSET = '_';
const UNLABELLED = `\t${UNSET}`.repeat(COLUMNS - 2);
const WORD_ID = /^\d+$/;
const RANGE_ID = /^(\d+)-(\d+)$/;
const EMPTY_NODE_ID = /^\d+\.\d+$/;

interface Word {
  readonly line: number;
  readonly cells: string[];
}

function cellsOf({ text, number }: Line, file: DatasetFile): string[] {
  const cells = text
    .trim()
    .split(text.includes('\t') ? '\t' : / +/)
    .map((cell) => cell.trim());
  if (cells.length !== COLUMNS) file.fail(number, `expected ${COLUMNS} columns between tabs, found ${cells.length}`);
  if (cells.includes('')) file.fail(number, `column ${cells.indexOf('') + 1} is empty: write ${UNSET} for no value`);
  if (!WORD_ID.test(cells[ID])) return cells;
  return cells.with(UPOS, cells[UPOS].toUpperCase()).with(RELATION, cells[RELATION].toLowerCase());
}

function headsOf(words: readonly Word[], file: DatasetFile): number[] {
  if (words.every(({ cells }) => cells[HEAD] === UNSET)) return words.map(() => NO_HEAD);
  const heads = words.map(({ cells, line }) => {
    if (WORD_ID.test(cells[HEAD]) && Number(cells[HEAD]) <= words.length) return Number(cells[HEAD]);
    return file.fail(line, `the head is "${cells[HEAD]}", expected a number from 0 to ${words.length}`);
  });
  words.forEach(({ line }, index) => {
    if (heads[index] === 0 && heads.indexOf(0) < index) file.fail(line, 'the sentence has a second root');
    let steps = 0;
    for (let head = heads[index]; head !== 0; head = heads[head - 1]) {
      if (++steps > words.length) file.fail(line, 'the heads form a cycle, so this word never reaches a root');
    }
  });
  return heads;
}

function sentenceOf(lines: readonly Line[], file: DatasetFile): Sentence | undefined {
  const words: Word[] = [];
  const kept: string[] = [];
  let id: string | undefined;
  let tokens = 0;
  let range = { end: 0, line: 0 };
  for (const line of lines) {
    if (line.text.startsWith('#')) {
      id ??= /^#\s*sent_id\s*=\s*(\S.*)$/.exec(line.text.trim())?.[1];
      kept.push(line.text.trimEnd());
      continue;
    }
    const cells = cellsOf(line, file);
    kept.push(cells.join('\t'));
    if (EMPTY_NODE_ID.test(cells[ID])) continue;
    const next = words.length + 1;
    const [, first = cells[ID], last] = RANGE_ID.exec(cells[ID]) ?? [];
    if (first !== String(next)) {
      const hint = first === '1' ? ': a blank line must end each sentence' : '';
      file.fail(line.number, `the id is "${cells[ID]}", expected ${next}${hint}`);
    }
    if (next > range.end) tokens++;
    if (last === undefined) words.push({ line: line.number, cells });
    else if (next > range.end && Number(last) > next) range = { end: Number(last), line: line.number };
    else file.fail(line.number, `the range ${cells[ID]} is empty, or overlaps the one before`);
  }
  if (range.end > words.length) file.fail(range.line, `the range ends at word ${range.end}, after the sentence does`);
  if (words.length === 0) return undefined;
  file.checkLength(words[0].line, words.length);
  const column = (index: number): string[] => words.map(({ cells }) => cells[index]);
  const labels = { upos: column(UPOS), heads: headsOf(words, file), relations: column(RELATION) };
  return { id, words: column(FORM), tokens, ...labels, conllu: kept.join('\n') };
}

export async function* readConllu(file: DatasetFile): AsyncGenerator<Sentence> {
  const block: Line[] = [];
  const end = (): Sentence[] => [sentenceOf(block.splice(0), file) ?? []].flat();
  for await (const line of file.lines()) {
    if (line.text.trim() === '') yield* end();
    else block.push(line);
  }
  yield* end();
}

/** A sentence's lines with the predicted columns replaced, and the blank line that ends it. */
export function writeConllu({ words, conllu }: Sentence, { upos, heads, relations }: Labels): string {
  const lines = conllu?.split('\n') ?? words.map((word, index) => `${index + 1}\t${word}${UNLABELLED}`);
  const written = lines.map((line) => {
    const cells = line.split('\t');
    if (!WORD_ID.test(cells[ID])) return line;
    const word = Number(cells[ID]) - 1;
    if (upos) cells[UPOS] = upos[word];
    if (heads) cells[HEAD] = String(heads[word]);
    if (relations) cells[RELATION] = relations[word];
    return cells.join('\t');
  });
  return `${written.join('\n')}\n\n`;
}
