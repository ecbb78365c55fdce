import { type EncoderConfig, languageModelShapes } from '../encoder.js';
import type { Runtime } from '../runtimes/runtime.js';
import { countParameters } from '../weights.js';
import type { Settings } from './settings.js';

/** How many sequences go through the model at once, on each device. */

/** Enough for matrix products to run at full speed on a CPU, and few enough for LARGE to fit in memory. */
const CPU_TOKENS = [
  { widest: 256, tokens: 4096 },
  { widest: 768, tokens: 1024 },
  { widest: Number.POSITIVE_INFINITY, tokens: 512 },
];
/** A GPU gains nothing from more. */
const MOST_TOKENS = 65_536;
/** The rest is for the allocator's waste, and for what these estimates miss. */
const USABLE_SHARE = 0.7;
/** The value, its gradient, Adam's two moments, and a copy for bf16 or for the exchange between devices. */
const BYTES_PER_WEIGHT = 22;
/** What a layer keeps for the backward pass, for each token and unit of width. TensorFlow has no fused layers. */
const BYTES_PER_UNIT = { fused: { bf16: 50, fp32: 80 }, unfused: { bf16: 160, fp32: 160 } };
/** Without fused attention, the scores, their softmax and their dropout are all kept. */
const BYTES_PER_SCORE = 16;
/** A logit, its log-softmax and their gradients, for the 15% of tokens that are masked. */
const BYTES_PER_PIECE = 0.15 * 16;

type Capacity = Pick<Runtime, 'hardware' | 'hasFusedLayers'>;

function tokensThatFit(
  config: EncoderConfig,
  length: number,
  precision: Settings['precision'],
  runtime: Capacity,
): number {
  const { memory } = runtime.hardware;
  if (memory === undefined) return CPU_TOKENS.filter(({ widest }) => config.hidden <= widest)[0].tokens;
  const room = USABLE_SHARE * memory - BYTES_PER_WEIGHT * countParameters(languageModelShapes(config));
  const scores = runtime.hasFusedLayers ? 0 : BYTES_PER_SCORE * config.heads * length;
  const units = BYTES_PER_UNIT[runtime.hasFusedLayers ? 'fused' : 'unfused'][precision] * config.hidden;
  const tokens = room / (config.layers * (units + scores) + BYTES_PER_PIECE * config.vocabulary);
  // A power of two stays the same when the free memory changes a little, and so do the last digits of the result.
  return Math.min(MOST_TOKENS, 2 ** Math.floor(Math.log2(Math.max(1, tokens))));
}

/** A batch is cut evenly, so that each device has as much to do and the last part is not mostly empty. */
export function microBatchOf(
  settings: Pick<Settings, 'batch' | 'micro-batch' | 'precision'>,
  config: EncoderConfig,
  length: number,
  runtime: Capacity,
): number {
  const most =
    settings['micro-batch'] ??
    Math.max(1, Math.floor(tokensThatFit(config, length, settings.precision, runtime) / length));
  const share = Math.ceil(settings.batch / runtime.hardware.ranks);
  return Math.ceil(share / Math.ceil(share / most));
}
