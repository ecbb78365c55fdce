import { type EncoderConfig, OUTPUT_BIAS, POSITION_TABLE, TYPE_TABLE, WORD_TABLE } from './architecture.js';
import { attention, gelu, layerNorm, linear } from './graph/layers.js';
import { add, gatherRows, range, reshape } from './graph/ops.js';
import type { InputSpec, Scope } from './graph/scope.js';
import { ANY, type Shape, type Tensor } from './graph/tensor.js';

/**
 * RoBERTa (Liu et al., 2019), as fairseq and transformers define it: learned positions, layer norm after each
 * residual sum, and exact GELU. States are matrices with a row for each token, [tokens, hidden].
 * A row of the batch may hold several sequences, which do not see one another.
 */

/**
 * The inputs that the encoder reads from its scope. Their shape is [rows, length], or [ANY] for sequences laid end to
 * end. `positions` starts at `pad + 1` in each sequence. A sequence is a run of equal numbers in `segments`, so
 * padding needs a number of its own.
 */
export function encoderInputs(shape: Shape): Record<'ids' | 'positions' | 'segments', InputSpec> {
  const input: InputSpec = { shape, type: 'int32' };
  return { ids: input, positions: input, segments: input };
}

/** The linear layer whose weights are `name.weight` and `name.bias`. */
export function dense(scope: Scope, name: string, input: Tensor): Tensor {
  return linear(input, scope.weight(`${name}.weight`), scope.weight(`${name}.bias`));
}

function normalise(scope: Scope, config: EncoderConfig, name: string, input: Tensor): Tensor {
  return layerNorm(input, scope.weight(`${name}.weight`), scope.weight(`${name}.bias`), config.normEpsilon);
}

function embed(scope: Scope, config: EncoderConfig): Tensor {
  const words = scope.lookUp(WORD_TABLE, reshape(scope.input('ids'), [ANY]));
  const positions = scope.lookUp(POSITION_TABLE, reshape(scope.input('positions'), [ANY]));
  const firstType = scope.lookUp(TYPE_TABLE, range(1));
  const sum = add(add(words, positions), firstType);
  return scope.dropout(normalise(scope, config, 'roberta.embeddings.LayerNorm', sum), config.dropout);
}

function attend(scope: Scope, { heads, attentionDropout }: EncoderConfig, name: string, states: Tensor): Tensor {
  const projections = ['query', 'key', 'value'].map((role) => dense(scope, `${name}.${role}`, states));
  return attention(projections, scope.input('segments'), { heads, dropout: scope.isTraining ? attentionDropout : 0 });
}

function addResidual(scope: Scope, config: EncoderConfig, name: string, input: Tensor, residual: Tensor): Tensor {
  const output = scope.dropout(dense(scope, `${name}.dense`, input), config.dropout);
  return normalise(scope, config, `${name}.LayerNorm`, add(output, residual));
}

/** The embeddings, then the output of each layer. With `picks`, the last of them has only those tokens. */
export function hiddenStates(scope: Scope, config: EncoderConfig, picks?: Tensor): Tensor[] {
  const states = [embed(scope, config)];
  for (let layer = 0; layer < config.layers; layer++) {
    const name = `roberta.encoder.layer.${layer}`;
    // After the last attention no token affects another, so three quarters of that layer can skip the unpicked ones.
    const pick = (all: Tensor): Tensor => (picks && layer === config.layers - 1 ? gatherRows(all, picks) : all);
    const context = attend(scope, config, `${name}.attention.self`, states[layer]);
    const attended = addResidual(scope, config, `${name}.attention.output`, pick(context), pick(states[layer]));
    const expanded = gelu(dense(scope, `${name}.intermediate.dense`, attended));
    states.push(addResidual(scope, config, `${name}.output`, expanded, attended));
  }
  return states;
}

/** The last layer's states for the tokens at `picks`, a vector of indices among all the tokens. */
export function encode(scope: Scope, config: EncoderConfig, picks: Tensor): Tensor {
  return hiddenStates(scope, config, picks)[config.layers];
}

/** A score for each piece of the vocabulary, for each of the given states. */
export function pieceLogits(scope: Scope, config: EncoderConfig, states: Tensor): Tensor {
  const transformed = normalise(scope, config, 'lm_head.layer_norm', gelu(dense(scope, 'lm_head.dense', states)));
  return linear(transformed, scope.weight(WORD_TABLE), scope.weight(OUTPUT_BIAS));
}
