import { readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { openSafetensors, type StoredTensor, writeSafetensors } from '../formats/safetensors.js';
import { DataError } from '../messages/errors.js';
import { loadTokenizer, type Tokenizer, type TokenizerFile } from '../text/tokenizer/index.js';
import { type ConfigFile, configJson, readConfig, readJson } from './config-file.js';
import { type EncoderConfig, windowOf } from './encoder.js';
import type { Shapes, Weights } from './weights.js';

/** A model as a Hugging Face folder, in the one form that our stages write: float32 weights in a single file. */

export const CONFIG_FILE = 'config.json';
export const WEIGHTS_FILE = 'model.safetensors';
export const TOKENIZER_FILE = 'tokenizer.json';
export const TOKENIZER_CONFIG_FILE = 'tokenizer_config.json';

export const MODEL_FILES = [CONFIG_FILE, WEIGHTS_FILE, TOKENIZER_FILE, TOKENIZER_CONFIG_FILE];

export type ModelFiles = Readonly<Record<string, TokenizerFile>>;

export interface Model extends ConfigFile {
  readonly tokenizer: TokenizerFile;
  has(weight: string): boolean;
  read(shapes: Shapes): Weights;
}

/** The tensors that `shapes` names, in its order. */
export function pickTensors(
  tensors: ReadonlyMap<string, StoredTensor>,
  shapes: Shapes,
  source: string,
): Map<string, StoredTensor> {
  return new Map(
    Object.entries(shapes).map(([name, { shape }]) => {
      const tensor = tensors.get(name);
      if (!tensor) throw new DataError(`${source}: there is no weight "${name}"`);
      if (String(tensor.shape) !== String(shape)) {
        throw new DataError(`${source}: "${name}" is [${tensor.shape}], but ${CONFIG_FILE} makes it [${shape}]`);
      }
      return [name, tensor];
    }),
  );
}

export function readTensors(tensors: ReadonlyMap<string, StoredTensor>): Weights {
  return new Map([...tensors].map(([name, tensor]) => [name, tensor.read()]));
}

export function asTensors(weights: Weights, shapes: Shapes): Map<string, StoredTensor> {
  return new Map([...weights].map(([name, values]) => [name, { shape: shapes[name].shape, read: () => values }]));
}

/** The model's own files, without those of the steps kept beside it. */
export function modelFilesOf(files: ModelFiles): ModelFiles {
  return Object.fromEntries(MODEL_FILES.map((name) => [name, files[name]]));
}

export function openModel(files: ModelFiles): Model {
  const tensors = openSafetensors(files[WEIGHTS_FILE]);
  return {
    ...readConfig(files[CONFIG_FILE]),
    tokenizer: files[TOKENIZER_FILE],
    has: (weight) => tensors.has(weight),
    read: (shapes) => readTensors(pickTensors(tensors, shapes, files[WEIGHTS_FILE].name)),
  };
}

/** The most tokens of a text that the model is meant to read. */
export function textLengthOf(files: ModelFiles): number {
  return readJson(files[TOKENIZER_CONFIG_FILE], z.object({ model_max_length: z.int() })).model_max_length;
}

/** Whether the model tells the two texts of a pair apart by a token type, as BERT does. */
export function readsTypes(config: EncoderConfig, tokenizer: Tokenizer): boolean {
  return config.family === 'bert' && config.tokenTypes > 1 && tokenizer.pairSeparator.length === 1;
}

export interface ModelToWrite {
  readonly config: EncoderConfig;
  /** How the name of transformers' class ends. */
  readonly head: 'Model' | 'ForMaskedLM' | 'ForTokenClassification' | 'ForSequenceClassification';
  /** More fields for config.json. */
  readonly extra?: object;
  readonly tensors: ReadonlyMap<string, StoredTensor>;
  /** A tokenizer.json. */
  readonly tokenizer: TokenizerFile;
  /** The most tokens of a text that it is meant to read, if that is less than its window. */
  readonly textLength?: number;
}

/** `pathOf` says where each file goes. */
export async function writeModel(pathOf: (name: string) => string, model: ModelToWrite): Promise<void> {
  const writeJson = (name: string, json: object): void =>
    writeFileSync(pathOf(name), `${JSON.stringify(json, null, 2)}\n`);
  const tokenizer = await loadTokenizer(model.tokenizer);
  const { vocabulary } = tokenizer;
  writeJson(CONFIG_FILE, { ...configJson(model.config, model.head, vocabulary), ...model.extra });
  writeSafetensors(pathOf(WEIGHTS_FILE), model.tensors);
  writeFileSync(pathOf(TOKENIZER_FILE), readFileSync(model.tokenizer.path));
  const { bos, eos, pad, unk, mask } = vocabulary;
  const roles = Object.entries({ bos, eos, cls: bos, sep: eos, pad, unk, mask });
  writeJson(TOKENIZER_CONFIG_FILE, {
    // This class takes tokenizer.json as it is, where CamembertTokenizer would assume CamemBERT's own ids.
    tokenizer_class: 'PreTrainedTokenizerFast',
    model_max_length: Math.min(windowOf(model.config), model.textLength ?? Number.POSITIVE_INFINITY),
    model_input_names: [
      'input_ids',
      ...(readsTypes(model.config, tokenizer) ? ['token_type_ids'] : []),
      'attention_mask',
    ],
    ...Object.fromEntries(roles.map(([role, id]) => [`${role}_token`, tokenizer.piece(id)])),
  });
}
