import { z } from 'zod';
import { MissingFile } from '../../io/hub.js';
import { DataError, messageOf } from '../../messages/errors.js';
import { readClassifierOutputs } from '../classifier-config.js';
import { type NamedFile, readConfig, readJson } from '../config-file.js';
import { CONFIG_FILE, TOKENIZER_CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE } from '../folder.js';
import { checkCanUnpickle } from '../runtimes/pytorch/unpickle.js';
import { readWordPieceSettings } from './tokenizer.js';

/** Finds the files of a published model, in any of the ways that transformers has saved one. */

const PICKLE_FILE = 'pytorch_model.bin';
const SENTENCE_CONFIG_FILE = 'sentence_bert_config.json';

type TokenizerKind = 'sentencepiece' | 'word-list' | 'byte-pairs';

/** What each type of model has where it has no tokenizer.json. */
const OLDER_TOKENIZERS: Record<string, { kind: TokenizerKind; file: string; second?: string } | undefined> = {
  bert: { kind: 'word-list', file: 'vocab.txt', second: TOKENIZER_CONFIG_FILE },
  roberta: { kind: 'byte-pairs', file: 'vocab.json', second: 'merges.txt' },
  camembert: { kind: 'sentencepiece', file: 'sentencepiece.bpe.model' },
  'xlm-roberta': { kind: 'sentencepiece', file: 'sentencepiece.bpe.model' },
};

const indexOf = (weights: string): string => `${weights}.index.json`;

/** The files that a sound model may lack. */
export const OPTIONAL_FILES: readonly string[] = [
  ...[WEIGHTS_FILE, PICKLE_FILE].flatMap((name) => [name, indexOf(name)]),
  TOKENIZER_FILE,
  TOKENIZER_CONFIG_FILE,
  SENTENCE_CONFIG_FILE,
];

const indexSchema = z.object({
  weight_map: z.record(
    z.string(),
    z.string().regex(/^[^/\\]+\.(safetensors|bin)$/, 'expected the name of a file beside it'),
  ),
});

export interface TokenizerFiles<File> {
  readonly tokenizer: File;
  /** Unset for a tokenizer.json. */
  readonly tokenizerKind?: TokenizerKind;
  /** The settings of a word list, or the merges of byte pairs. */
  readonly secondFile?: File;
}

interface WeightFiles<File> {
  readonly weights: readonly File[];
  readonly arePickles?: boolean;
}

export interface PublishedFiles<File> extends TokenizerFiles<File>, WeightFiles<File> {
  readonly config: File;
  /** Where sentence-transformers says how many tokens of a text the model is meant to read. */
  readonly sentenceConfig?: File;
}

/** `check` runs once the file is known to exist, if it has yet to be downloaded. */
export type FindFile<File> = (name: string, check?: () => Promise<void>) => Promise<File | undefined>;

async function findTokenizer<File extends NamedFile>(
  source: string,
  family: string,
  find: FindFile<File>,
): Promise<TokenizerFiles<File>> {
  const whole = await find(TOKENIZER_FILE);
  if (whole) return { tokenizer: whole };
  const older = OLDER_TOKENIZERS[family];
  const tokenizer = older && (await find(older.file));
  const secondFile = tokenizer && older.second ? await find(older.second) : undefined;
  if (!tokenizer || (older.kind === 'byte-pairs' && !secondFile)) {
    const advice = 'Loading its tokenizer in transformers and calling save_pretrained writes one';
    const other = older ? `, and no ${tokenizer ? older.second : older.file}` : '';
    throw new MissingFile(`${source} has no ${TOKENIZER_FILE}${other}. ${advice}`);
  }
  if (older.kind === 'word-list') readWordPieceSettings(secondFile);
  return { tokenizer, tokenizerKind: older.kind, secondFile };
}

/** One file, or the shards that its index lists. */
async function findWhole<File extends NamedFile>(
  source: string,
  name: string,
  find: (name: string) => Promise<File | undefined>,
): Promise<File[] | undefined> {
  const single = await find(name);
  if (single) return [single];
  const index = await find(indexOf(name));
  if (!index) return undefined;
  const shards: File[] = [];
  for (const shardName of new Set(Object.values(readJson(index, indexSchema).weight_map))) {
    const shard = await find(shardName);
    if (!shard) throw new MissingFile(`${source} has no ${shardName}, which ${indexOf(name)} lists`);
    shards.push(shard);
  }
  return shards;
}

async function findWeights<File extends NamedFile>(source: string, find: FindFile<File>): Promise<WeightFiles<File>> {
  const weights = await findWhole(source, WEIGHTS_FILE, find);
  if (weights) return { weights };
  const check = (): Promise<void> =>
    checkCanUnpickle().catch((error) => {
      throw new DataError(`${source} has its weights only as ${PICKLE_FILE}, which PyTorch reads. ${messageOf(error)}`);
    });
  const pickles = await findWhole(source, PICKLE_FILE, (name) => find(name, check));
  if (pickles) return { weights: pickles, arePickles: true };
  throw new MissingFile(`${source} has no ${WEIGHTS_FILE} or ${PICKLE_FILE}`);
}

/** A model of sentence-transformers is always saved without a head. */
export function mayHaveSentenceConfig(config: NamedFile): boolean {
  return readConfig(config).head === 'Model';
}

/** Asks for the small files first, so that a model of another kind is refused before its weights are fetched. */
export async function findPublishedFiles<File extends NamedFile>(
  source: string,
  find: FindFile<File>,
): Promise<PublishedFiles<File>> {
  const config = await find(CONFIG_FILE);
  if (!config) throw new MissingFile(`${source} has no ${CONFIG_FILE}, so it is not a Hugging Face model`);
  readClassifierOutputs(config);
  return {
    config,
    ...(await findTokenizer(source, readConfig(config).config.family, find)),
    sentenceConfig: mayHaveSentenceConfig(config) ? await find(SENTENCE_CONFIG_FILE) : undefined,
    ...(await findWeights(source, find)),
  };
}
