import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { parseIfWhole } from '../io/optional-files.js';
import { DataError } from '../messages/errors.js';
import { type Lexicon, NgramModel } from '../text/ngram/model.js';
import { SLOT_BYTES } from '../text/ngram/table.js';

/**
 * An n-gram model as it is stored: a line that names the format, a line of JSON with the counts of n-grams, and a line
 * of JSON with the lexicon. Then come the slots of each order's table, in order and with no gaps, so loading is one pass.
 */

export const NGRAM_FILE = 'model.ngrams';
export const FORMAT_NAME = 'affinage n-grams';
const FORMAT_LINE = `${FORMAT_NAME} 1\n`;
const CHUNK_BYTES = 2 ** 20;

export function ngramFileHeader(counts: readonly number[], lexicon: Lexicon): string {
  return `${FORMAT_LINE}${JSON.stringify(counts)}\n${JSON.stringify(lexicon)}\n`;
}

/** From the start of a file: the number of n-grams of each order, if it is of this format. */
export function countsInNgramFile(head: Buffer): number[] | undefined {
  const text = head.toString('latin1');
  return text.startsWith(FORMAT_LINE) ? (parseIfWhole<number[]>(text.split('\n')[1]) ?? []) : undefined;
}

function readAt(file: number, position: number, bytes: Buffer): Buffer {
  return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, position));
}

export function readsAsNgramFile(path: string): boolean {
  const file = openSync(path, 'r');
  try {
    return readAt(file, 0, Buffer.alloc(FORMAT_LINE.length)).toString() === FORMAT_LINE;
  } finally {
    closeSync(file);
  }
}

/** Gives nothing for a file of another format. */
export function readNgramFile({ path, name }: { path: string; name: string }): NgramModel | undefined {
  const file = openSync(path, 'r');
  try {
    const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
    const counts = countsInNgramFile(readAt(file, 0, chunk.subarray(0, 4096)));
    if (!counts) return undefined;
    const damage = new DataError(`${name}: the n-gram model is truncated or damaged`);
    let position = fstatSync(file).size - SLOT_BYTES * counts.reduce((total, count) => total + count, 0);
    const lines = position > 0 ? readAt(file, 0, Buffer.allocUnsafe(position)).toString().split('\n', 5) : [];
    const lexicon = lines.length === 4 && lines[3] === '' ? parseIfWhole<Lexicon>(lines[2]) : undefined;
    if (!lexicon || counts.length === 0) throw damage;
    const model = NgramModel.empty(counts, lexicon);
    for (const [order, table] of model.tables.entries()) {
      for (const end = position + SLOT_BYTES * counts[order]; position < end; ) {
        const slots = readAt(file, position, chunk.subarray(0, Math.min(CHUNK_BYTES, end - position)));
        if (slots.length === 0 || !table.append(slots)) throw damage;
        position += slots.length;
      }
    }
    return model;
  } finally {
    closeSync(file);
  }
}

export function* ngramFileOf({ tables, lexicon }: NgramModel): Generator<string | Uint8Array> {
  yield ngramFileHeader(
    tables.map((table) => table.count()),
    lexicon,
  );
  for (const table of tables) yield* table.filledSlots();
}
