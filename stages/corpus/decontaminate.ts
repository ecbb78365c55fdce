import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, stage } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { filterDocuments, filterLines } from '../../engine/task/filter.js';
import { memoised } from '../../lib/algorithms/collections.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import { stringAt, textColumn } from '../../lib/arrow/columns.js';
import { writtenForms } from '../../lib/formats/datasets/conllu.js';
import type { Sentence, Split } from '../../lib/formats/datasets/sentence.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { OverlapIndex } from '../../lib/text/overlap.js';

function listOf<Item>(item: z.ZodType<Item>, error: string): z.ZodType<Item[]> {
  return z.union([item.transform((one) => [one]), z.array(item).min(1)], { error });
}

const evaluationSet = stage('sentences', 'documents');

const params = z.strictObject({
  against: listOf(
    z.union([evaluationSet, z.array(evaluationSet)]),
    'expected the name of a stage, or a list of them',
  ).describe(
    'The `dataset` stage whose sentences to remove, or a stage of documents whose lines to remove, or a list of them.',
  ),
  splits: listOf(choice('train', 'dev', 'test'), 'expected train, dev or test, or a list of them')
    .default(['dev', 'test'])
    .describe('The splits of a dataset to protect.'),
  level: choice('line', 'document').default('line').describe('Remove the lines that overlap, or their documents.'),
  ngram: z.int().min(1).max(100).default(13).describe('This many words in a row, shared with a sentence, overlap.'),
  'min-words': z.int().min(1).default(8).describe('A shorter sentence overlaps if quoted whole, down to this length.'),
  'short-lines': z
    .boolean()
    .optional()
    .describe('Whether a line that is nothing but a still shorter sentence overlaps too.'),
});

type Params = z.infer<typeof params>;

const REASON = 'evaluation-overlap';
const indexes = new Map<string, OverlapIndex>();

/** How the Penn Treebank writes brackets, and Moses writes quotation marks. */
const ESCAPE = /-[LR][RSC]B-|&(?:apos|quot|amp|lt|gt);/g;

function addSentence(index: OverlapIndex, { words, hypothesis, conllu }: Sentence): void {
  const text = words.join(' ');
  if (hypothesis) index.addPair(text, hypothesis.join(' '));
  const forms = [text, text.replace(ESCAPE, ' '), ...(conllu ? writtenForms(conllu) : [])];
  for (const form of new Set([...forms, hypothesis?.join(' ') ?? ''])) index.add(form);
}

function addLines(index: OverlapIndex, documents: RecordBatch): void {
  const texts = textColumn(documents, 'text');
  for (let row = 0; row < documents.numRows; row++)
    for (const line of stringAt(texts, row).split('\n')) index.add(line);
}

function buildIndex(task: Task<Params>): OverlapIndex {
  const { against, splits } = task.params;
  const index = new OverlapIndex(task.params);
  for (const [position, dataset] of against.flat().entries()) {
    if (dataset.kind === 'documents') {
      if (dataset.shards.every(({ rows }) => rows === 0))
        throw new DataError(`the evaluation set is empty: set ${position + 1} of "against" has no document`);
      for (const shard of dataset.shards) addLines(index, task.read(shard));
      continue;
    }
    let found = 0;
    for (const shard of dataset.shards) {
      const batch = task.read(shard);
      const names = textColumn(batch, 'split');
      // A large train split is passed over without making an object of each row.
      for (let row = 0; row < batch.numRows; row++) {
        if (!splits.includes(stringAt(names, row) as Split)) continue;
        addSentence(index, rowsOf<Sentence>(batch.slice(row, row + 1))[0]);
        found++;
      }
    }
    if (found === 0) {
      throw new UsageError(`dataset ${position + 1} of "against" has no ${splits.join(' or ')} split; see "splits"`);
    }
  }
  return index;
}

function map(batch: RecordBatch, task: Task<Params>): RecordBatch {
  const { against, level, ...settings } = task.params;
  const key = JSON.stringify([settings, against.flat().flatMap(({ shards }) => shards.map(({ sha256 }) => sha256))]);
  const index = memoised(indexes, key, () => buildIndex(task));
  const { values, offsets } = textColumn(batch, 'text');
  const linesOf = (row: number): Set<number> => index.linesQuoting(values, offsets[row], offsets[row + 1]);
  if (level === 'document') return filterDocuments(batch, task, (row) => (linesOf(row).size > 0 ? REASON : undefined));

  let quoting = new Set<number>();
  return filterLines(batch, task, REASON, (_bytes, start, _end, row) => {
    if (start === offsets[row]) quoting = linesOf(row);
    return quoting.has(start) ? REASON : undefined;
  });
}

export default defineStage<Params>({
  name: 'decontaminate',
  version: 2,
  corrections: { 2: 'quotations stayed where their words were cut otherwise, and so did short pairs' },
  summary: 'Removes text that quotes the sentences of evaluation sets.',
  params,
  input: 'documents',
  output: 'documents',
  keepsRows: true,
  columns: (_, input) => input,
  phases: { map },
});
