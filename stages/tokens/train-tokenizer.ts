import { writeFile } from 'node:fs/promises';
import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { byteSize, choice, seed } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { batchFromRows, makeBatch } from '../../lib/arrow/batches.js';
import { numberColumn, textColumn } from '../../lib/arrow/columns.js';
import { plural } from '../../lib/messages/units.js';
import { type Normalisation, normalised } from '../../lib/text/ngram/normalise.js';
import { describeUnigram } from '../../lib/text/tokenizer/description.js';
import { countSampledWords, planSample, type WordCounts } from '../../lib/text/tokenizer/training/sample.js';
import { type TrainingSettings, trainUnigram } from '../../lib/text/tokenizer/training/train.js';
import { pieces, wordCounts } from '../../schemas/text-models.js';

const params = z.strictObject({
  pieces: z
    .int()
    .min(8)
    .max(1_000_000)
    .default(32_000)
    .describe('The size of the vocabulary, with its 5 special tokens.'),
  'allow-fewer': z
    .boolean()
    .default(false)
    .describe('Whether a text too small for that many pieces gives as many as it can, rather than an error.'),
  coverage: z
    .number()
    .gt(0)
    .max(1)
    .default(0.9995)
    .describe('The share of the text that the alphabet covers. Rarer characters become <unk>.'),
  sample: byteSize().default(100_000_000).describe('About how much text to train on, such as 100MB.'),
  normalize: choice('none', 'ccnet')
    .default('none')
    .describe("With ccnet, it trains on CCNet's lower-case form of the text, for use by train-ngram."),
  seed: seed(),
});

function countWords(batch: RecordBatch, task: Task<{ share: number; seed: number; normalize: Normalisation }>): void {
  const { share, seed, normalize } = task.params;
  const texts = normalised(textColumn(batch, 'text'), normalize);
  const { word, count } = countSampledWords(textColumn(batch, 'id'), texts, share, seed);
  task.send(makeBatch(wordCounts, { word, count }));
}

function* samplesIn(batches: Iterable<RecordBatch>): Generator<WordCounts> {
  for (const batch of batches) yield { word: textColumn(batch, 'word'), count: numberColumn(batch, 'count') };
}

async function train(batches: Iterable<RecordBatch>, task: Task<TrainingSettings>): Promise<RecordBatch> {
  const trained = trainUnigram(samplesIn(batches), task.params);
  if (trained.pieces.length < task.params.size)
    task.note(`the text gives only ${plural(trained.pieces.length, 'piece')}`);
  await writeFile(task.file('tokenizer.json'), JSON.stringify(describeUnigram(trained)));
  return batchFromRows(
    pieces,
    trained.pieces.map(([piece, score], id) => ({ id, piece, score })),
  );
}

export default defineStage({
  name: 'train-tokenizer',
  version: 2,
  corrections: { 2: 'documents that share an id were sampled together' },
  summary: 'Trains a SentencePiece-style unigram vocabulary on a sample of the documents.',
  params,
  input: 'documents',
  output: 'tokenizer',
  phases: { countWords, train },
  forecast: ({ pieces }) => ({ pieces }),
  async flow(flow) {
    const { pieces: size, 'allow-fewer': allowsFewer, coverage, sample, normalize, seed } = flow.params;
    const { drawn, share } = planSample(flow.input.shards, sample, seed);
    const counted = await flow.map(countWords, drawn, { share, seed, normalize });
    const { shards, files } = await flow.gather(train, counted.sent(), { size, coverage, allowsFewer });
    return { shards, files };
  },
});
