import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Float64, type RecordBatch, Utf8 } from 'apache-arrow';
import { z } from 'zod';
import type { Cut } from '../../engine/pipeline/cuts.js';
import { choice, fileOrStage, stageOrFile } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { Counts } from '../../engine/store/record.js';
import { filterDocuments } from '../../engine/task/filter.js';
import type { FileRef, Result } from '../../engine/task/values.js';
import { makeBatch, withColumn } from '../../lib/arrow/batches.js';
import { TextBuilder } from '../../lib/arrow/builders.js';
import { hasColumn, numberColumn, textColumn } from '../../lib/arrow/columns.js';
import { NGRAM_FILE, ngramFileOf, readsAsNgramFile } from '../../lib/formats/ngram-file.js';
import { isBlank } from '../../lib/text/lines.js';
import { BUCKETS, type Bucket, bucketOf, cutoffsAt } from '../../lib/text/ngram/buckets.js';
import { type Normalisation, normalised } from '../../lib/text/ngram/normalise.js';
import { perplexities } from '../../schemas/text-models.js';

const CCNET_PERCENTILES = [30, 60];
const DECILES = [10, 20, 30, 40, 50, 60, 70, 80, 90];

function twoBounds(bound: z.ZodNumber): z.ZodType<number[]> {
  const error = 'expected two numbers, the smaller first';
  return z.array(bound, { error }).refine((bounds) => bounds.length === 2 && bounds[0] <= bounds[1], { error });
}

const params = z
  .strictObject({
    model: stageOrFile('ngram-model').describe('A train-ngram stage, its `model.ngrams`, or an ARPA file.'),
    tokenizer: fileOrStage('tokenizer.json', 'tokenizer')
      .optional()
      .describe("The tokenizer of a file's pieces. A stage brings its own. With none, words lie between spaces."),
    normalize: choice('ccnet', 'none')
      .optional()
      .describe('The form of text that the model knows. By default its own. For ARPA, ccnet if there is a tokenizer.'),
    percentiles: twoBounds(z.number().min(0).max(100))
      .refine(([, last]) => !(last > 0 && last < 1), { error: 'expected percentages such as [30, 60], not shares' })
      .optional()
      .describe("Where head and middle end, as percentiles of these documents. By default CCNet's, [30, 60]."),
    cutoffs: twoBounds(z.number().positive())
      .optional()
      .describe('Where head and middle end, as perplexities such as [180, 330], in place of percentiles.'),
    keep: z
      .preprocess((value) => [value].flat(), z.array(choice(...BUCKETS)).min(1))
      .default([...BUCKETS])
      .describe('The buckets to keep.'),
  })
  .refine(({ percentiles, cutoffs }) => !(percentiles && cutoffs), {
    path: ['cutoffs'],
    error: 'give "cutoffs" or "percentiles", not both',
  });

type Params = z.infer<typeof params>;
type Scoring = { model: FileRef; tokenizer?: FileRef; normalize?: Normalisation };

function scoringOf({ model, tokenizer, normalize }: Params): Scoring {
  if (!('files' in model)) return { model, tokenizer, normalize };
  return {
    model: model.files[NGRAM_FILE] ?? model.files['model.arpa'],
    tokenizer: tokenizer ?? model.files['tokenizer.json'],
    normalize: normalize ?? (model.meta.normalize as Normalisation),
  };
}

async function scoresOf(batch: RecordBatch, { model, tokenizer, normalize }: Scoring): Promise<Float64Array> {
  const { loadScorer } = await import('../../lib/text/ngram/perplexity.js');
  const scorer = await loadScorer(model, tokenizer);
  const texts = textColumn(batch, 'text');
  const { values, offsets } = texts;
  // A blank document has no score, so that it does not move the percentiles.
  return scorer
    .perplexities(normalised(texts, normalize ?? scorer.model.lexicon.normalize ?? (tokenizer ? 'ccnet' : 'none')))
    .map((value, row) => (isBlank(values, offsets[row], offsets[row + 1]) ? Number.NaN : value));
}

/** A downloaded file may be on no disk of this machine, so only a task can look at it. */
function isKnownAsBinary({ model }: Params): boolean {
  return 'files' in model ? NGRAM_FILE in model.files : model.stamp !== undefined && readsAsNgramFile(model.path);
}

/** Parsing ARPA is slow, so it is done once, and not for each run or each job of a cluster. */
async function convert(_: unknown, task: Task<{ model: FileRef }>): Promise<void> {
  if (readsAsNgramFile(task.params.model.path)) return;
  const { readArpa } = await import('../../lib/formats/arpa-reader.js');
  await pipeline(ngramFileOf(await readArpa(task.params.model)), createWriteStream(task.file(NGRAM_FILE)));
}

async function score(batch: RecordBatch, task: Task<Scoring>): Promise<void> {
  task.send(makeBatch(perplexities, { perplexity: await scoresOf(batch, task.params) }));
}

function findCutoffs(batches: Iterable<RecordBatch>, task: Task<{ percentiles: number[] }>): void {
  function* values(): Generator<Float64Array> {
    for (const batch of batches) yield numberColumn(batch, 'perplexity');
  }
  task.summarise(cutoffsAt(task.params.percentiles, values()));
}

function sort(batch: RecordBatch, task: Task<{ cutoffs: number[]; keep: Bucket[] }>): RecordBatch {
  const { cutoffs, keep } = task.params;
  const scores = task.inbox ? numberColumn<Float64Array>(task.inbox, 'perplexity') : new Float64Array(0);
  const buckets = Array.from(scores, (perplexity) => bucketOf(perplexity, cutoffs));
  const names = new TextBuilder();
  for (const bucket of buckets) names.addString(bucket);
  const labelled = withColumn(
    withColumn(batch, 'perplexity', new Float64(), scores),
    'bucket',
    new Utf8(),
    names.toColumn(),
  );
  for (const name of ['perplexity', 'bucket'])
    if (hasColumn(batch, name)) task.warn(`it replaces the column "${name}" of its input`);
  const ranges = { head: `below ${cutoffs[0]}`, middle: `below ${cutoffs[1]}`, tail: `from ${cutoffs[1]}` };
  return filterDocuments(labelled, task, (row) => {
    if (Number.isNaN(scores[row])) return 'empty';
    task.count('buckets', `${buckets[row]} (${ranges[buckets[row]]})`);
    return keep.includes(buckets[row]) ? undefined : `perplexity-${buckets[row]}`;
  });
}

/** The cut-offs that percentiles gave, which only the names of the counts of `sort` record. NaN where none does. */
function cutoffsIn(buckets: Counts = {}): number[] {
  const names = Object.keys(buckets).join();
  return [/head \(below (.+?)\)/, /(?:middle \(below|tail \(from) (.+?)\)/].map((form) =>
    Number(form.exec(names)?.[1]),
  );
}

/** A bound between two buckets is a cut only if one of them is kept and the other is not. */
async function cuts(sample: RecordBatch, task: Task<Params>, counts: Record<string, Counts>): Promise<Cut[]> {
  const { keep, cutoffs = cutoffsIn(counts.buckets) } = task.params;
  if (BUCKETS.every((bucket) => keep.includes(bucket))) return [];
  const given = task.params.tokenizer as FileRef | Result | undefined;
  const tokenizer = given && 'files' in given ? given.files['tokenizer.json'] : given;
  const perplexity = await scoresOf(sample, scoringOf({ ...task.params, tokenizer }));
  sort(sample, { ...task, params: { cutoffs, keep }, inbox: makeBatch(perplexities, { perplexity }) });
  const isKept = (score: number, bound: number, value: number): boolean =>
    !Number.isNaN(score) && keep.includes(bucketOf(score, cutoffs.with(bound, value)));
  const deciles = cutoffsAt(DECILES, [perplexity]).filter((value) => value < Number.MAX_VALUE);
  return [0, 1]
    .filter((bound) => keep.includes(BUCKETS[bound]) !== keep.includes(BUCKETS[bound + 1]))
    .filter((bound) => cutoffs[bound] < Number.MAX_VALUE)
    .map((bound) => ({
      setting: `cutoffs, end of ${BUCKETS[bound]}`,
      measure: 'perplexity',
      unit: 'document',
      comparison: '<',
      value: cutoffs[bound],
      // One cut-off cannot pass the other.
      alternatives: deciles.filter((value) => (bound === 0 ? !(value > cutoffs[1]) : !(value < cutoffs[0]))),
      isLogarithmic: true,
      texts: Array.from(perplexity, (score, row) => ({
        row,
        score,
        isKeptIfPasses: isKept(score, bound, Number.POSITIVE_INFINITY),
        isKeptIfFails: isKept(score, bound, Number.NEGATIVE_INFINITY),
      })),
    }));
}

export default defineStage({
  name: 'perplexity-filter',
  version: 3,
  corrections: { 2: 'it could score white space as text', 3: 'blank lines were scored as sentences' },
  summary: 'Scores documents with an n-gram model, and sorts them into head, middle and tail.',
  params,
  input: 'documents',
  output: 'documents',
  keepsRows: true,
  phases: { convert, score, findCutoffs, sort },
  cuts,
  async flow(flow) {
    const { percentiles = CCNET_PERCENTILES, cutoffs: given } = flow.params;
    const scoring = scoringOf(flow.params);
    const converted = isKnownAsBinary(flow.params)
      ? undefined
      : (await flow.gather(convert, [], { model: scoring.model })).files[NGRAM_FILE];
    const model = converted ? { ...converted, name: scoring.model.name } : scoring.model;
    const scores = (await flow.map(score, flow.input.shards, { ...scoring, model })).sent();
    const cutoffs = given ?? ((await flow.gather(findCutoffs, scores, { percentiles })).summaries[0] as number[]);
    const keep = BUCKETS.filter((bucket) => flow.params.keep.includes(bucket));
    const inboxes = scores.map((sent) => [sent]);
    const { shards } = await flow.map(sort, flow.input.shards, { cutoffs, keep }, { inboxes });
    return { shards, files: flow.input.files, meta: flow.input.meta };
  },
});
