import { Random } from '../../algorithms/random.js';
import { UsageError } from '../../messages/errors.js';
import { formatCount } from '../../messages/units.js';
import { loadTokenizer, type TokenizerFile } from '../../text/tokenizer/index.js';
import {
  configOf,
  type EncoderConfig,
  encoderShapes,
  initialWeights,
  languageModelShapes,
  OUTPUT_BIAS,
  randomWeights,
  SIZES,
  type Size,
  type Weights,
  windowOf,
} from '../architecture.js';
import type { ModelFamily } from '../config-file.js';
import { type ModelFiles, openModel } from '../folder.js';
import type { Corpus } from './examples.js';
import type { Settings } from './settings.js';

/** The model that pre-training begins with: a new one, or the one that `init` names. */

export interface StartingPoint {
  readonly config: EncoderConfig;
  /** The model as it is written, which may have fewer positions. */
  readonly declared: EncoderConfig;
  readonly family: ModelFamily;
  initialWeights(): Weights;
}

export function fromScratch(
  { vocabulary, length }: Corpus,
  pieceCounts: Float64Array,
  settings: Settings,
): StartingPoint {
  const config = configOf(settings.size as Size, vocabulary, length);
  const primer = settings.start === 'primed' ? pieceCounts : undefined;
  return {
    config,
    // The table of positions is longer in training, and the rows that no sequence reached are left out of the model.
    declared: { ...config, positions: length + config.pad + 1 },
    family: 'camembert',
    initialWeights: () => initialWeights(config, new Random(settings.seed), primer),
  };
}

/** Two files may differ in their layout and still give every id the same meaning. */
async function checkSamePieces(ofModel: TokenizerFile, ofShards: TokenizerFile): Promise<void> {
  const [model, shards] = await Promise.all([ofModel, ofShards].map(loadTokenizer));
  const refuse = (difference: string): never => {
    const advice = 'Give the tokenize stage the same stage as its tokenizer';
    throw new UsageError(`the model in init has another tokenizer than the shards: ${difference}. ${advice}`);
  };
  const { size } = model.vocabulary;
  if (size !== shards.vocabulary.size)
    refuse(`it has ${formatCount(size)} pieces, and they have ${formatCount(shards.vocabulary.size)}`);
  for (let id = 0; id < size; id++) {
    if (model.piece(id) !== shards.piece(id))
      refuse(`its piece ${id} is "${model.piece(id)}", and theirs is "${shards.piece(id)}"`);
  }
}

export async function fromModel(
  files: ModelFiles,
  tokenizer: TokenizerFile,
  length: number,
  { size, seed }: Settings,
  host: { warn(message: string): void },
): Promise<StartingPoint> {
  const model = openModel(files);
  const { config, family } = model;
  await checkSamePieces(model.tokenizer, tokenizer);
  if (size && (SIZES[size].layers !== config.layers || SIZES[size].hidden !== config.hidden)) {
    throw new UsageError(
      `the model in init is ${config.layers} × ${config.hidden}, which is not ${size}. Leave size out`,
    );
  }
  if (length > windowOf(config)) {
    const lengths = `reads ${windowOf(config)} tokens at most, and the sequences have up to ${length}`;
    throw new UsageError(`the model in init ${lengths}. Lower the length of the pack stage`);
  }
  const hasHead = model.has(OUTPUT_BIAS);
  if (!hasHead) host.warn('the model in init has no head that predicts pieces, so a new one starts at random');
  const stored = (hasHead ? languageModelShapes : encoderShapes)(config);
  const missing = Object.fromEntries(Object.entries(languageModelShapes(config)).filter(([name]) => !stored[name]));
  return {
    config,
    declared: config,
    family,
    initialWeights: () => new Map([...model.read(stored), ...randomWeights(missing, new Random(seed))]),
  };
}
