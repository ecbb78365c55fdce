import { readFileSync, writeFileSync } from 'node:fs';
import { openSafetensors, type StoredTensor, writeSafetensors } from '../formats/safetensors.js';
import { DataError } from '../messages/errors.js';
import { loadTokenizer, type TokenizerFile } from '../text/tokenizer/index.js';
import { type EncoderConfig, type Shapes, type Weights, windowOf } from './architecture.js';
import { configJson, type ModelFamily, readConfig } from './config-file.js';

/** A model as a Hugging Face folder, in the one form that our stages write: float32 weights in a single file. */

export const CONFIG_FILE = 'config.json';
export const WEIGHTS_FILE = 'model.safetensors';
export const TOKENIZER_FILE = 'tokenizer.json';
export const TOKENIZER_CONFIG_FILE = 'tokenizer_config.json';

export const MODEL_FILES = [CONFIG_FILE, WEIGHTS_FILE, TOKENIZER_FILE, TOKENIZER_CONFIG_FILE];

export type ModelFiles = Readonly<Record<string, TokenizerFile>>;

export interface Model {
  readonly config: EncoderConfig;
  readonly family: ModelFamily;
  /** Every field of config.json. */
  readonly json: Record<string, unknown>;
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

export interface ModelToWrite {
  readonly config: EncoderConfig;
  readonly family: ModelFamily;
  /** How the name of transformers' class ends. */
  readonly head: 'Model' | 'ForMaskedLM' | 'ForTokenClassification' | 'ForSequenceClassification';
  /** More fields for config.json. */
  readonly extra?: object;
  readonly tensors: ReadonlyMap<string, StoredTensor>;
  /** A tokenizer.json. */
  readonly tokenizer: TokenizerFile;
}

/** `pathOf` says where each file goes. */
export async function writeModel(pathOf: (name: string) => string, model: ModelToWrite): Promise<void> {
  const writeJson = (name: string, json: object): void =>
    writeFileSync(pathOf(name), `${JSON.stringify(json, null, 2)}\n`);
  const tokenizer = await loadTokenizer(model.tokenizer);
  const { vocabulary } = tokenizer;
  writeJson(CONFIG_FILE, { ...configJson(model.config, model.family, model.head, vocabulary), ...model.extra });
  writeSafetensors(pathOf(WEIGHTS_FILE), model.tensors);
  writeFileSync(pathOf(TOKENIZER_FILE), readFileSync(model.tokenizer.path));
  const { bos, eos, pad, unk, mask } = vocabulary;
  const roles = Object.entries({ bos, eos, cls: bos, sep: eos, pad, unk, mask });
  writeJson(TOKENIZER_CONFIG_FILE, {
    // This class takes tokenizer.json as it is, where CamembertTokenizer would assume CamemBERT's own ids.
    tokenizer_class: 'PreTrainedTokenizerFast',
    model_max_length: windowOf(model.config),
    model_input_names: ['input_ids', 'attention_mask'],
    ...Object.fromEntries(roles.map(([role, id]) => [`${role}_token`, tokenizer.piece(id)])),
  });
}
