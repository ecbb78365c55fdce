import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { keysBefore } from '../../../engine/task/parts.js';
import type { FileRef, Shard } from '../../../engine/task/values.js';
import { sum } from '../../../lib/algorithms/collections.js';
import { batchFromRows, makeBatch } from '../../../lib/arrow/batches.js';
import { numberColumn, rowOf, textColumn } from '../../../lib/arrow/columns.js';
import { arpaHeader, arpaLines, END_LINE, sectionLine } from '../../../lib/formats/arpa.js';
import { NGRAM_FILE, ngramFileHeader } from '../../../lib/formats/ngram-file.js';
import { lexiconOf } from '../../../lib/text/ngram/count.js';
import { slotsOf } from '../../../lib/text/ngram/entries.js';
import type { Grams } from '../../../lib/text/ngram/grams.js';
import { keysOf } from '../../../lib/text/ngram/hashes.js';
import { spelt } from '../../../lib/text/ngram/levels.js';
import { loadModel } from '../../../lib/text/ngram/load.js';
import type { NgramModel } from '../../../lib/text/ngram/model.js';
import type { Normalisation } from '../../../lib/text/ngram/normalise.js';
import { SLOT_NUMBERS } from '../../../lib/text/ngram/table.js';
import { loadTokenizer } from '../../../lib/text/tokenizer/index.js';
import { arpaText, ngramOrders } from '../../../schemas/text-models.js';
import { everyWord } from './estimating.js';
import { batchOf, levelIn, levelsIn } from './rows.js';

/** The phases that write the model's files. */

export const ARPA_FILE = 'model.arpa';

export function tabulate(batch: RecordBatch, task: Task<{ part: number; parts: number }>): void {
  const hashes = keysBefore(batch, task.params.part, task.params.parts);
  const slots = slotsOf({
    hashes,
    checks: numberColumn(batch, 'checks'),
    logarithms: numberColumn(batch, 'logarithms'),
  });
  task.send(batchOf({ slots }));
}

export function countsOf(tables: readonly Shard[][]): number[] {
  return tables.map((pieces) => sum(pieces, ({ rows }) => rows / SLOT_NUMBERS));
}

export async function writeModel(
  _: unknown,
  task: Task<{ tokenizer: FileRef; normalize: Normalisation; unigrams: Shard; tables: Shard[][] }>,
): Promise<RecordBatch> {
  const { tokenizer, normalize, unigrams, tables } = task.params;
  const counts = countsOf(tables);
  const lexicon = lexiconOf(await loadTokenizer(tokenizer), numberColumn(task.read(unigrams), 'probabilities'));
  function* content(): Generator<string | Uint8Array> {
    yield ngramFileHeader(counts, { ...lexicon, normalize });
    for (const piece of tables.flat()) {
      const { buffer, byteOffset, byteLength } = numberColumn(task.read(piece), 'slots');
      yield new Uint8Array(buffer, byteOffset, byteLength);
    }
  }
  await pipeline(content, createWriteStream(task.file(NGRAM_FILE)));
  return batchFromRows(
    ngramOrders,
    counts.map((ngrams, index) => ({ order: index + 1, ngrams })),
  );
}

/** The model knows its n-grams only by their hashes, so their words come from the counts, and their values from the model. */
function sendLines(grams: Grams, { tables, lexicon }: NgramModel, task: Task): void {
  const table = tables[grams.length - 1];
  const { hashes, checks } = keysOf(grams);
  const valuesOf = (row: number): Float32Array | undefined => table.valuesOf(hashes[row], checks[row]);
  const text = arpaLines(grams, valuesOf, lexicon.words, grams.length < tables.length);
  task.send(makeBatch(arpaText, { text }), String(grams.length));
}

export async function spellUnigrams(_: unknown, task: Task<{ model: FileRef }>): Promise<void> {
  const model = await loadModel(task.params.model);
  sendLines(everyWord(model.lexicon.words.length), model, task);
}

export async function spellBigrams(batch: RecordBatch, task: Task<{ model: FileRef }>): Promise<void> {
  sendLines(spelt(levelIn(batch)), await loadModel(task.params.model), task);
}

export async function spellLonger(batch: RecordBatch, task: Task<{ model: FileRef }>): Promise<void> {
  const model = await loadModel(task.params.model);
  const [bigrams, ...levels] = levelsIn(batch);
  let grams = spelt(bigrams);
  for (const level of levels) {
    grams = spelt(level, grams);
    sendLines(grams, model, task);
  }
}

export async function writeArpa(_: unknown, task: Task<{ counts: number[]; sections: Shard[][] }>): Promise<void> {
  const { counts, sections } = task.params;
  function* content(): Generator<string | Uint8Array> {
    yield arpaHeader(counts);
    for (const [index, pieces] of sections.entries()) {
      yield `\n${sectionLine(index + 1)}\n`;
      for (const piece of pieces) yield rowOf(textColumn(task.read(piece), 'text'), 0);
    }
    yield `\n${END_LINE}\n`;
  }
  await pipeline(content, createWriteStream(task.file(ARPA_FILE)));
}
