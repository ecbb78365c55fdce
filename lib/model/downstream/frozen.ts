import { writeFileSync } from 'node:fs';
import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { Random } from '../../algorithms/random.js';
import { withoutColumns } from '../../arrow/batches.js';
import { rowsOf } from '../../arrow/cells.js';
import { columnData } from '../../arrow/columns.js';
import type { DatasetRow, Labels, Sentence } from '../../formats/datasets/sentence.js';
import { openSafetensors, writeSafetensors } from '../../formats/safetensors.js';
import { readJson } from '../config-file.js';
import { asTensors, type ModelFiles, openModel, readTensors } from '../folder.js';
import type { Runtime } from '../runtimes/runtime.js';
import type { TrainingHost } from '../training-host.js';
import { drawWeights } from '../weights.js';
import { wordVectors } from '../word-vectors.js';
import { encoderFilesOf, HEAD_CONFIG_FILE, HEAD_WEIGHTS_FILE } from './head-files.js';
import { applyNetwork } from './labelling.js';
import { headWeights, labelSet } from './network.js';
import { type RecurrentConfig, recurrentConfig, recurrentNetwork } from './recurrent.js';
import { type Hyperparameters, type TrainedModel, trainNetwork } from './trainer.js';
import type { EmbeddedSentence } from './word-inputs.js';

/** Trains a recurrent network on frozen word vectors, and applies it to new sentences. */

export type HeadHyperparameters = Hyperparameters & Pick<RecurrentConfig, 'task' | 'hidden' | 'layers' | 'dropout'>;

type Row = DatasetRow & EmbeddedSentence;

const VERSION = 1;
const EPSILON = 1e-8;
const BETA2 = { upos: 0.99, parse: 0.99, ner: 0.98 };

function rowsWithVectors(batch: RecordBatch): Row[] {
  const sentences = columnData(batch, 'vectors');
  const [words] = sentences.children;
  const start = (row: number): number => words.valueOffsets[sentences.valueOffsets[row]];
  return rowsOf<DatasetRow>(withoutColumns(batch, 'vectors')).map((sentence, row) => {
    return { ...sentence, vectors: (words.children[0].values as Float32Array).subarray(start(row), start(row + 1)) };
  });
}

function configOf(sentences: readonly Row[], { task, hidden, layers, dropout }: HeadHyperparameters): RecurrentConfig {
  const train = sentences.filter(({ split }) => split === 'train');
  const [upos, relations, entities] = (['upos', 'relations', 'entities'] as const).map((kind) => labelSet(train, kind));
  const words = [...new Set(train.flatMap((sentence) => sentence.words))];
  return { task, hidden, layers, dropout, upos, relations, entities, words };
}

export async function trainHead(
  runtime: Runtime,
  batches: Iterable<RecordBatch>,
  settings: HeadHyperparameters,
  host: TrainingHost,
): Promise<TrainedModel> {
  const sentences = Array.from(batches, rowsWithVectors).flat();
  const config = configOf(sentences, settings);
  const network = recurrentNetwork(sentences, config);
  const specs = { ...network.weights, ...headWeights(network) };
  const initialWeights = drawWeights(specs, new Random(settings.seed));
  const adam = { beta1: 0.9, beta2: BETA2[settings.task], epsilon: EPSILON, weightDecay: 0 };
  const result = await trainNetwork(runtime, { network, sentences, initialWeights, adam }, settings, host);
  return {
    ...result,
    async save(pathOf) {
      writeFileSync(pathOf(HEAD_CONFIG_FILE), `${JSON.stringify({ version: VERSION, ...config })}\n`);
      writeSafetensors(pathOf(HEAD_WEIGHTS_FILE), asTensors(result.weights, specs));
    },
  };
}

/** Applies what `trainHead` saved, on the vectors of the encoder that it learned from. */
export async function applyHead(
  runtime: Runtime,
  files: ModelFiles,
  sentences: readonly Sentence[],
): Promise<Labels[]> {
  const config = readJson(files[HEAD_CONFIG_FILE], recurrentConfig.extend({ version: z.literal(VERSION) }));
  const words = sentences.map((sentence) => sentence.words);
  const embedded: EmbeddedSentence[] = [];
  for await (const vectors of wordVectors(runtime, openModel(encoderFilesOf(files)), words, 'fp32')) {
    embedded.push({ words: words[embedded.length], vectors });
  }
  const weights = readTensors(openSafetensors(files[HEAD_WEIGHTS_FILE]));
  return applyNetwork(runtime, recurrentNetwork(embedded, config), weights, sentences.length);
}
