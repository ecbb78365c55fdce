import { type EncoderConfig, OUTPUT_BIAS, POSITION_TABLE, TYPE_TABLE, WORD_TABLE } from './architecture.js';
import { gatherRows, gelu, layerNorm, linear } from './runtime/ops.js';
import type { InputSpec, Scope } from './runtime/program.js';
import { type Tensor, tf } from './runtime/tensorflow.js';

/**
 * RoBERTa (Liu et al., 2019), as fairseq and transformers define it: learned positions, layer norm after each
 * residual sum, and exact GELU. States are matrices with a row for each token, [rows × length, hidden].
 * A row of the batch may hold several sequences, which do not see one another.
 */

/** Added to the score of a token that must not be seen. Its exponential is exactly 0. */
const UNSEEN = -1e9;

/**
 * The inputs that the encoder reads from its scope. `positions` starts at `pad + 1` in each sequence. A token attends
 * to those of its row with the same number in `segments`, so padding needs a number of its own.
 */
export function encoderInputs(rows: number, length: number): Record<'ids' | 'positions' | 'segments', InputSpec> {
  const input: InputSpec = { shape: [rows, length], type: 'int32' };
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
  const words = scope.lookUp(WORD_TABLE, tf.reshape(scope.input('ids'), [-1]));
  const positions = scope.lookUp(POSITION_TABLE, tf.reshape(scope.input('positions'), [-1]));
  const firstType = scope.lookUp(TYPE_TABLE, tf.tensor1d([0], 'int32'));
  const sum = tf.add(tf.add(words, positions), firstType);
  return scope.dropout(normalise(scope, config, 'roberta.embeddings.LayerNorm', sum), config.dropout);
}

/** What to add to the attention scores: [rows, 1, length, length]. */
function attentionMask(segments: Tensor): Tensor {
  const [rows, length] = segments.shape;
  const isApart = tf.notEqual(tf.reshape(segments, [rows, 1, length, 1]), tf.reshape(segments, [rows, 1, 1, length]));
  return tf.mul(tf.cast(isApart, 'float32'), UNSEEN);
}

function attend(scope: Scope, config: EncoderConfig, name: string, states: Tensor, mask: Tensor): Tensor {
  const [rows, , length] = mask.shape;
  const width = config.hidden / config.heads;
  const [queries, keys, values] = ['query', 'key', 'value'].map((role) => {
    const projected = dense(scope, `${name}.${role}`, states);
    return tf.transpose(tf.reshape(projected, [rows, length, config.heads, width]), [0, 2, 1, 3]);
  });
  const scores = tf.matMul(tf.mul(queries, 1 / Math.sqrt(width)), keys, false, true);
  const attention = scope.dropout(tf.softmax(tf.add(scores, mask)), config.attentionDropout);
  return tf.reshape(tf.transpose(tf.matMul(attention, values), [0, 2, 1, 3]), states.shape);
}

function addResidual(scope: Scope, config: EncoderConfig, name: string, input: Tensor, residual: Tensor): Tensor {
  const output = scope.dropout(dense(scope, `${name}.dense`, input), config.dropout);
  return normalise(scope, config, `${name}.LayerNorm`, tf.add(output, residual));
}

/** The embeddings, then the output of each layer. With `picks`, the last of them has only those tokens. */
export function hiddenStates(scope: Scope, config: EncoderConfig, picks?: Tensor): Tensor[] {
  const mask = attentionMask(scope.input('segments'));
  const states = [embed(scope, config)];
  for (let layer = 0; layer < config.layers; layer++) {
    const name = `roberta.encoder.layer.${layer}`;
    // After the last attention no token affects another, so three quarters of that layer can skip the unpicked ones.
    const pick = (all: Tensor): Tensor => (picks && layer === config.layers - 1 ? gatherRows(all, picks) : all);
    const context = attend(scope, config, `${name}.attention.self`, states[layer], mask);
    const attended = addResidual(scope, config, `${name}.attention.output`, pick(context), pick(states[layer]));
    const expanded = gelu(dense(scope, `${name}.intermediate.dense`, attended));
    states.push(addResidual(scope, config, `${name}.output`, expanded, attended));
  }
  return states;
}

/** The last layer's states for the tokens at `picks`, a vector of indices among the rows × length tokens. */
export function encode(scope: Scope, config: EncoderConfig, picks: Tensor): Tensor {
  return hiddenStates(scope, config, picks)[config.layers];
}

/** A score for each piece of the vocabulary, for each of the given states. */
export function pieceLogits(scope: Scope, config: EncoderConfig, states: Tensor): Tensor {
  const transformed = normalise(scope, config, 'lm_head.layer_norm', gelu(dense(scope, 'lm_head.dense', states)));
  return linear(transformed, scope.weight(WORD_TABLE), scope.weight(OUTPUT_BIAS));
}
