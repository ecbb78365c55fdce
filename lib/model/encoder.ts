import type { Architecture, Pooling } from './architectures/architecture.js';
import { Bert, type BertConfig } from './architectures/bert.js';
import { ModernBert, type ModernBertConfig } from './architectures/modernbert.js';
import { sequenceMeans } from './graph/layers.js';
import { gatherRows } from './graph/ops.js';
import type { InputSpec, Scope } from './graph/scope.js';
import type { Shape, Tensor } from './graph/tensor.js';
import type { Shapes } from './weights.js';

/** An encoder of any architecture. */

export type EncoderConfig = BertConfig | ModernBertConfig;

export function architectureOf(config: EncoderConfig): Architecture {
  return config.family === 'modernbert' ? new ModernBert(config) : new Bert(config);
}

export function encoderShapes(config: EncoderConfig): Shapes {
  return architectureOf(config).encoderShapes;
}

/** The encoder and the head that predicts masked pieces. */
export function languageModelShapes(config: EncoderConfig): Shapes {
  const architecture = architectureOf(config);
  return { ...architecture.encoderShapes, ...architecture.pieceHeadShapes };
}

/** The most tokens that a sequence may have, its special ones included. */
export function windowOf(config: EncoderConfig): number {
  return architectureOf(config).window;
}

export function withWindow(config: EncoderConfig, window: number): EncoderConfig {
  return { ...config, positions: config.positions - windowOf(config) + window };
}

export function withDropout(config: EncoderConfig, rate: number): EncoderConfig {
  const rates = { dropout: rate, attentionDropout: rate };
  return config.family === 'modernbert' ? { ...config, ...rates, embeddingDropout: rate } : { ...config, ...rates };
}

/**
 * The inputs that the encoder reads from its scope. Their shape is [rows, length], or [ANY] for sequences laid end to
 * end. `positions` starts at 0 in each sequence. `segments` numbers the sequences from 1, and is 0 in padding.
 * A graph may also have `types`, which is 1 in the second text of a pair.
 */
export function encoderInputs(shape: Shape): Record<'ids' | 'positions' | 'segments', InputSpec> {
  const input: InputSpec = { shape, type: 'int32' };
  return { ids: input, positions: input, segments: input };
}

/** The embeddings, then the output of each layer. */
export function hiddenStates(scope: Scope, config: EncoderConfig): Tensor[] {
  return architectureOf(config).hiddenStates(scope);
}

/** The last layer's states for the tokens at `picks`, a vector of indices among all the tokens. */
export function encode(scope: Scope, config: EncoderConfig, picks: Tensor): Tensor {
  return architectureOf(config).hiddenStates(scope, picks)[config.layers];
}

/** A state for each sequence, given the index of its first token. */
export function pooledStates(scope: Scope, config: EncoderConfig, starts: Tensor, pooling: Pooling): Tensor {
  if (pooling === 'first') return encode(scope, config, starts);
  return gatherRows(sequenceMeans(hiddenStates(scope, config)[config.layers], scope.input('segments')), starts);
}

/** A score for each piece of the vocabulary, for each of the tokens at `picks`. */
export function pieceLogits(scope: Scope, config: EncoderConfig, picks: Tensor): Tensor {
  return architectureOf(config).pieceLogits(scope, encode(scope, config, picks));
}
