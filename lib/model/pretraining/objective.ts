import { type EncoderConfig, languageModelShapes } from '../architecture.js';
import { encode, encoderInputs, pieceLogits } from '../encoder.js';
import { crossEntropy } from '../runtime/ops.js';
import { type AdamSettings, type InputSpec, type Precision, Program, type Scope } from '../runtime/program.js';
import { type Tensor, tf } from '../runtime/tensorflow.js';
import type { Layout, MaskedFeed } from './feeds.js';

/** From fairseq's examples/roberta/config/pretraining/base.yaml, which clips no gradient. */
export const ROBERTA_ADAM: AdamSettings = { beta1: 0.9, beta2: 0.98, epsilon: 1e-6, weightDecay: 0.01 };

export function maskedLoss(scope: Scope, config: EncoderConfig): Tensor {
  const logits = pieceLogits(scope, config, encode(scope, config, scope.input('picks')));
  return tf.sum(tf.mul(crossEntropy(logits, scope.input('labels')), scope.input('shares')));
}

/** Its graph `train` takes a step on a `MaskedFeed`, and `validate` gives the `loss` of one. */
export function maskedLanguageProgram(
  config: EncoderConfig,
  layout: Layout,
  precision: Precision,
  seed: number,
): Program {
  const inputs: Record<keyof MaskedFeed, InputSpec> = {
    ...encoderInputs(layout.rows, layout.length),
    picks: { shape: [layout.targets], type: 'int32' },
    labels: { shape: [layout.targets], type: 'int32' },
    shares: { shape: [layout.targets], type: 'float32' },
  };
  return new Program({
    weights: languageModelShapes(config),
    graphs: {
      train: { inputs, loss: (scope) => maskedLoss(scope, config) },
      validate: { inputs, outputs: (scope) => ({ loss: maskedLoss(scope, config) }) },
    },
    adam: ROBERTA_ADAM,
    precision,
    seed,
  });
}
