import { sum } from '../../algorithms/collections.js';
import { Random } from '../../algorithms/random.js';
import { UsageError } from '../../messages/errors.js';
import { formatCount } from '../../messages/units.js';
import { loadTokenizer, type TokenizerFile } from '../../text/tokenizer/index.js';
import { configOf, type Design, shapeOf } from '../architectures/sizes.js';
import { architectureOf, type EncoderConfig, languageModelShapes, windowOf, withWindow } from '../encoder.js';
import { type ModelFiles, openModel } from '../folder.js';
import { filterWeights, randomWeights, type Weights } from '../weights.js';
import type { Corpus } from './examples.js';
import type { Settings } from './settings.js';

/** The model that pre-training begins with: a new one, or the one that `init` names. */

export interface StartingPoint {
  readonly config: EncoderConfig;
  /** The model as it is written, which may have fewer positions. */
  readonly declared: EncoderConfig;
  initialWeights(): Weights;
}

function logFrequencies(counts: Float64Array): Float32Array {
  const total = sum(counts, (count) => count + 1);
  return Float32Array.from(counts, (count) => Math.log((count + 1) / total));
}

export function fromScratch(
  { vocabulary, length }: Corpus,
  pieceCounts: Float64Array,
  settings: Settings,
): StartingPoint {
  const config = configOf(settings as Design, vocabulary, length);
  const architecture = architectureOf(config);
  const isPrimed = settings.start === 'primed';
  return {
    config,
    // The table of positions is longer in training, and the rows that no sequence reached are left out of the model.
    declared: withWindow(config, length),
    initialWeights(): Weights {
      const weights = architecture.initialWeights(new Random(settings.seed), isPrimed);
      return isPrimed ? weights.set(architecture.outputBias, logFrequencies(pieceCounts)) : weights;
    },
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
  { architecture, size, seed }: Settings,
  host: { warn(message: string): void },
): Promise<StartingPoint> {
  const model = openModel(files);
  const isRotary = model.config.family === 'modernbert';
  // Rotary positions have no table, so such a model can go on with longer sequences.
  const config = isRotary ? withWindow(model.config, Math.max(length, windowOf(model.config))) : model.config;
  await checkSamePieces(model.tokenizer, tokenizer);
  const own = isRotary ? 'modernbert' : 'roberta';
  if (architecture && architecture !== own)
    throw new UsageError(`the model in init is of type ${config.family}, not ${architecture}. Leave architecture out`);
  const shape = size && shapeOf({ architecture: own, size });
  if (shape && (shape.layers !== config.layers || shape.hidden !== config.hidden)) {
    throw new UsageError(
      `the model in init is ${config.layers} × ${config.hidden}, which is not ${size}. Leave size out`,
    );
  }
  if (length > windowOf(config)) {
    const lengths = `reads ${windowOf(config)} tokens at most, and the sequences have up to ${length}`;
    throw new UsageError(`the model in init ${lengths}. Lower the length of the pack stage`);
  }
  const hasHead = model.has(architectureOf(config).outputBias);
  if (!hasHead) host.warn('the model in init has no head that predicts pieces, so a new one starts at random');
  const stored = hasHead ? languageModelShapes(config) : architectureOf(config).encoderShapes;
  const missing = filterWeights(languageModelShapes(config), (name) => !stored[name]);
  return {
    config,
    declared: config,
    initialWeights: () => new Map([...model.read(stored), ...randomWeights(missing, new Random(seed))]),
  };
}
