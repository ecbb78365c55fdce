import { sum } from '../algorithms/collections.js';
import type { Random } from '../algorithms/random.js';
import { sizeOf } from '../formats/safetensors.js';

/** RoBERTa's shape and first weights, under the names that transformers gives them. */

export interface EncoderConfig {
  readonly vocabulary: number;
  readonly layers: number;
  readonly hidden: number;
  readonly heads: number;
  readonly intermediate: number;
  /** Rows of the position table. The first token of a sequence is at `pad + 1`. */
  readonly positions: number;
  readonly tokenTypes: number;
  readonly pad: number;
  readonly normEpsilon: number;
  readonly dropout: number;
  readonly attentionDropout: number;
}

export type Shapes = Record<string, { readonly shape: readonly number[] }>;
export type Weights = Map<string, Float32Array>;

export const SIZES = {
  tiny: { layers: 2, hidden: 128, heads: 2 },
  small: { layers: 4, hidden: 256, heads: 4 },
  base: { layers: 12, hidden: 768, heads: 12 },
  large: { layers: 24, hidden: 1024, heads: 16 },
} as const;

export type Size = keyof typeof SIZES;

export const WORD_TABLE = 'roberta.embeddings.word_embeddings.weight';
export const POSITION_TABLE = 'roberta.embeddings.position_embeddings.weight';
export const TYPE_TABLE = 'roberta.embeddings.token_type_embeddings.weight';
export const OUTPUT_BIAS = 'lm_head.bias';

const WINDOW = 512;
const INITIAL_DEVIATION = 0.02;
const SINUSOID_AMPLITUDE = 0.04;
const SINUSOID_BASE = 100;

/** The position table holds 512 tokens, or `length` if that is more. */
export function configOf(size: Size, vocabulary: { size: number; pad: number }, length: number): EncoderConfig {
  return {
    ...SIZES[size],
    vocabulary: vocabulary.size,
    intermediate: 4 * SIZES[size].hidden,
    positions: Math.max(WINDOW, length) + vocabulary.pad + 1,
    tokenTypes: 1,
    pad: vocabulary.pad,
    normEpsilon: 1e-5,
    dropout: 0.1,
    attentionDropout: 0.1,
  };
}

/** The most tokens that a sequence may have, its special ones included. */
export function windowOf(config: EncoderConfig): number {
  return config.positions - config.pad - 1;
}

function denseShapes(name: string, inputs: number, outputs: number): Shapes {
  return { [`${name}.weight`]: { shape: [outputs, inputs] }, [`${name}.bias`]: { shape: [outputs] } };
}

function normShapes(name: string, width: number): Shapes {
  return { [`${name}.weight`]: { shape: [width] }, [`${name}.bias`]: { shape: [width] } };
}

export function encoderShapes(config: EncoderConfig): Shapes {
  const { hidden, intermediate } = config;
  const shapes: Shapes = {
    [WORD_TABLE]: { shape: [config.vocabulary, hidden] },
    [POSITION_TABLE]: { shape: [config.positions, hidden] },
    [TYPE_TABLE]: { shape: [config.tokenTypes, hidden] },
    ...normShapes('roberta.embeddings.LayerNorm', hidden),
  };
  for (let layer = 0; layer < config.layers; layer++) {
    const name = `roberta.encoder.layer.${layer}`;
    Object.assign(
      shapes,
      ...['query', 'key', 'value'].map((role) => denseShapes(`${name}.attention.self.${role}`, hidden, hidden)),
      denseShapes(`${name}.attention.output.dense`, hidden, hidden),
      normShapes(`${name}.attention.output.LayerNorm`, hidden),
      denseShapes(`${name}.intermediate.dense`, hidden, intermediate),
      denseShapes(`${name}.output.dense`, intermediate, hidden),
      normShapes(`${name}.output.LayerNorm`, hidden),
    );
  }
  return shapes;
}

/** The encoder and the head that predicts masked pieces, whose output matrix is the word table. */
export function languageModelShapes(config: EncoderConfig): Shapes {
  return {
    ...encoderShapes(config),
    ...denseShapes('lm_head.dense', config.hidden, config.hidden),
    ...normShapes('lm_head.layer_norm', config.hidden),
    [OUTPUT_BIAS]: { shape: [config.vocabulary] },
  };
}

export function countParameters(shapes: Shapes): number {
  return sum(Object.values(shapes), ({ shape }) => sizeOf(shape));
}

/** RoBERTa's start for any layers: matrices from N(0, 0.02), biases at 0 and the gains of layer norms at 1. */
export function randomWeights(shapes: Shapes, random: Random): Weights {
  const weights: Weights = new Map();
  for (const [name, { shape }] of Object.entries(shapes)) {
    const values = new Float32Array(sizeOf(shape));
    if (shape.length > 1) for (let at = 0; at < values.length; at++) values[at] = INITIAL_DEVIATION * random.normal();
    else if (name.endsWith('.weight')) values.fill(1);
    weights.set(name, values);
  }
  return weights;
}

function sinusoids({ positions, hidden }: EncoderConfig): Float32Array {
  const table = new Float32Array(positions * hidden);
  for (let position = 0; position < positions; position++) {
    for (let column = 0; column < hidden; column += 2) {
      const angle = position / SINUSOID_BASE ** (column / hidden);
      table[position * hidden + column] = SINUSOID_AMPLITUDE * Math.sin(angle);
      table[position * hidden + column + 1] = SINUSOID_AMPLITUDE * Math.cos(angle);
    }
  }
  return table;
}

/**
 * The weights that pre-training starts from. Given each piece's count, the start is primed: the output bias holds
 * the log frequencies and the position table holds sinusoids, two things that a short run is slow to learn.
 */
export function initialWeights(config: EncoderConfig, random: Random, pieceCounts?: Float64Array): Weights {
  const weights = randomWeights(languageModelShapes(config), random);
  if (pieceCounts) {
    const total = sum(pieceCounts, (count) => count + 1);
    weights.set(
      OUTPUT_BIAS,
      Float32Array.from(pieceCounts, (count) => Math.log((count + 1) / total)),
    );
    weights.set(POSITION_TABLE, sinusoids(config));
  }
  weights.get(TYPE_TABLE)?.fill(0);
  for (const table of [WORD_TABLE, POSITION_TABLE]) {
    weights.get(table)?.fill(0, config.pad * config.hidden, (config.pad + 1) * config.hidden);
  }
  return weights;
}
