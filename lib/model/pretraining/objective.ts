import { type EncoderConfig, encoderInputs, languageModelShapes, pieceLogits } from '../encoder.js';
import { crossEntropy } from '../graph/layers.js';
import { mul, sum } from '../graph/ops.js';
import { type AdamSettings, type Program, recordProgram } from '../graph/program.js';
import type { InputSpec, Scope } from '../graph/scope.js';
import { ANY, type Tensor } from '../graph/tensor.js';
import type { Layout, MaskedFeed } from './feeds.js';
import type { Settings } from './settings.js';

/** From fairseq's examples/roberta/config/pretraining/base.yaml, which clips no gradient. */
export const ROBERTA_ADAM: AdamSettings = { beta1: 0.9, beta2: 0.98, epsilon: 1e-6, weightDecay: 0.01 };

export function maskedInputs(layout: Layout): Record<keyof MaskedFeed, InputSpec> {
  const targets = [layout.isPadded ? layout.targets : ANY];
  return {
    ...encoderInputs(layout.isPadded ? [layout.rows, layout.length] : [ANY]),
    picks: { shape: targets, type: 'int32' },
    labels: { shape: targets, type: 'int32' },
    shares: { shape: targets, type: 'float32' },
  };
}

/** The loss on each masked token. */
export function tokenLosses(scope: Scope, config: EncoderConfig): Tensor {
  return crossEntropy(pieceLogits(scope, config, scope.input('picks')), scope.input('labels'));
}

function maskedLoss(scope: Scope, config: EncoderConfig): Tensor {
  return sum(mul(tokenLosses(scope, config), scope.input('shares')));
}

/** Its graph `train` takes a step on a `MaskedFeed`, and `validate` gives the `loss` of one. */
export function maskedLanguageProgram(
  config: EncoderConfig,
  layout: Layout,
  { precision, seed, clip }: Pick<Settings, 'precision' | 'seed' | 'clip'>,
): Program {
  const inputs = maskedInputs(layout);
  return recordProgram({
    weights: languageModelShapes(config),
    graphs: {
      train: { inputs, loss: (scope) => maskedLoss(scope, config) },
      validate: { inputs, outputs: (scope) => ({ loss: maskedLoss(scope, config) }) },
    },
    adam: { ...ROBERTA_ADAM, clip },
    precision,
    seed,
  });
}
