import { join } from 'node:path';
import { z } from 'zod';
import { openSafetensors, type StoredTensor } from '../../formats/safetensors.js';
import { DataError } from '../../messages/errors.js';
import { loadTokenizer, type TokenizerFile } from '../../text/tokenizer/index.js';
import type { Architecture } from '../architectures/architecture.js';
import { readClassifierOutputs } from '../classifier-config.js';
import { readConfig, readJson } from '../config-file.js';
import { architectureOf } from '../encoder.js';
import { type ModelToWrite, pickTensors, TOKENIZER_FILE } from '../folder.js';
import { unpickle } from '../runtimes/pytorch/unpickle.js';
import { filterWeights } from '../weights.js';
import type { PublishedFiles } from './files.js';
import { publishedTokenizer } from './tokenizer.js';

/** Checks that the files of a published model fit together, and picks the weights that affinage can use. */

/** Some word tables are padded to a round number of rows. A larger gap means another model's tokenizer. */
const MOST_SPARE_ROWS = 127;

const sentenceConfigSchema = z.object({ max_seq_length: z.int().min(3).nullish() });

/** A bare encoder is saved without the prefix, and early checkpoints have TensorFlow's names for layer norms. */
function usualName(name: string, prefix: string): string {
  return name
    .replace(/^(?=(embeddings|encoder|pooler|layers|final_norm)\.)/, `${prefix}.`)
    .replace(/\.gamma$/, '.weight')
    .replace(/\.beta$/, '.bias');
}

async function openWeights(
  { weights, arePickles }: PublishedFiles<TokenizerFile>,
  { prefix, wordTable, outputBias }: Architecture,
  folder: string,
): Promise<Map<string, StoredTensor>> {
  const stored = new Map<string, StoredTensor>();
  for (const [index, file] of weights.entries()) {
    const path = arePickles ? await unpickle(file, join(folder, `${index}.safetensors`)) : file.path;
    for (const [name, tensor] of openSafetensors({ ...file, path })) stored.set(usualName(name, prefix), tensor);
  }
  // A weight that is tied to the output layer may be stored under that layer's name alone.
  for (const [name, tensor] of [...stored]) {
    const tied = /(^|\.)decoder\.weight$/.test(name) ? wordTable : /\.decoder\.bias$/.test(name) && outputBias;
    if (tied && !stored.has(tied)) stored.set(tied, tensor);
  }
  return stored;
}

/** It keeps the encoder, and a head that predicts pieces or classifies texts. Converted files go into `folder`. */
export async function openPublished(
  files: PublishedFiles<TokenizerFile>,
  folder: string,
  warn: (message: string) => void,
): Promise<ModelToWrite> {
  const { config, head, json } = readConfig(files.config);
  const tokenizer = publishedTokenizer(files, config.family, join(folder, TOKENIZER_FILE));
  const { size } = (await loadTokenizer(tokenizer)).vocabulary;
  if (size > config.vocabulary || size < config.vocabulary - MOST_SPARE_ROWS) {
    throw new DataError(
      `${tokenizer.name} does not fit the weights: it has ${size} pieces, and they have ${config.vocabulary}`,
    );
  }
  const architecture = architectureOf(config);
  const stored = await openWeights(files, architecture, folder);
  const outputs = readClassifierOutputs(files.config);
  const predictsPieces = !outputs && stored.has(architecture.outputBias) && json.tie_word_embeddings !== false;
  if (!outputs && !predictsPieces && head?.startsWith('For')) {
    const cause = json.tie_word_embeddings === false ? ', as tie_word_embeddings is false' : '';
    warn(`it keeps the encoder alone, without the head that the config names, ${head}${cause}`);
  }
  const classifier = architecture.sequenceClassifier(outputs?.labels.length ?? 1).weights;
  const shapes = {
    ...architecture.encoderShapes,
    ...(predictsPieces && architecture.pieceHeadShapes),
    ...filterWeights(classifier, (name, { isInherited }) => Boolean(outputs) || (isInherited && stored.has(name))),
  };
  return {
    config,
    head: outputs ? 'ForSequenceClassification' : predictsPieces ? 'ForMaskedLM' : 'Model',
    extra: outputs?.fields,
    tensors: pickTensors(stored, shapes, files.weights.map(({ name }) => name).join(', ')),
    tokenizer,
    textLength:
      files.sentenceConfig && (readJson(files.sentenceConfig, sentenceConfigSchema).max_seq_length ?? undefined),
  };
}
