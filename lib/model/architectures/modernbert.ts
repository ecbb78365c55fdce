import type { Random } from '../../algorithms/random.js';
import { dense, linearClassifier, normalise } from '../blocks.js';
import { attention, gelu, linear } from '../graph/layers.js';
import { add, chunks, gatherRows, mul, reshape } from '../graph/ops.js';
import type { Scope } from '../graph/scope.js';
import { ANY, type Tensor } from '../graph/tensor.js';
import { type FreshWeights, INITIAL_DEVIATION, randomWeights, type Shapes, type Weights } from '../weights.js';
import type { Architecture, Classifier, CommonConfig, Pooling } from './architecture.js';
import { rotation } from './rotary.js';

/**
 * ModernBERT (Warner et al., 2024), as transformers defines it: rotary positions, layer norm before each block, a gated
 * feed-forward layer, and no bias but that of the output. A local layer attends only to nearby tokens.
 */

export interface ModernBertConfig extends CommonConfig {
  readonly family: 'modernbert';
  /** For each layer, whether it is local. */
  readonly isLocal: readonly boolean[];
  /** In a local layer, a token sees half of this many on each side. */
  readonly localWindow: number;
  readonly rotaryBases: { readonly global: number; readonly local: number };
  readonly embeddingDropout: number;
  readonly classifierDropout: number;
  readonly pooling: Pooling;
}

/** First weights lie within this many standard deviations of 0. */
const CUTOFF = 2;
/** The matrices that write into the residual sum start smaller, so that the sum does not grow with the depth. */
const OUTPUT_MATRIX = /\.Wo\.|^head\.dense\./;

/** A matrix that transformers stores as several stacked, applied part by part so that each result is contiguous. */
function project(scope: Scope, name: string, input: Tensor, parts: number): Tensor[] {
  return chunks(scope.weight(`${name}.weight`), parts).map((matrix) => linear(input, matrix));
}

export class ModernBert implements Architecture {
  readonly prefix = 'model';
  readonly wordTable = 'model.embeddings.tok_embeddings.weight';
  readonly outputBias = 'decoder.bias';
  readonly window: number;
  readonly pooling: Pooling;

  constructor(private readonly config: ModernBertConfig) {
    this.window = config.positions;
    this.pooling = config.pooling;
  }

  get encoderShapes(): Shapes {
    const { vocabulary, layers, hidden, intermediate } = this.config;
    const gain = { shape: [hidden] };
    const shapes: Shapes = { [this.wordTable]: { shape: [vocabulary, hidden] }, 'model.embeddings.norm.weight': gain };
    for (let layer = 0; layer < layers; layer++) {
      const name = `model.layers.${layer}`;
      Object.assign(shapes, layer > 0 && { [`${name}.attn_norm.weight`]: gain }, {
        [`${name}.attn.Wqkv.weight`]: { shape: [3 * hidden, hidden] },
        [`${name}.attn.Wo.weight`]: { shape: [hidden, hidden] },
        [`${name}.mlp_norm.weight`]: gain,
        [`${name}.mlp.Wi.weight`]: { shape: [2 * intermediate, hidden] },
        [`${name}.mlp.Wo.weight`]: { shape: [hidden, intermediate] },
      });
    }
    return { ...shapes, 'model.final_norm.weight': gain };
  }

  get pieceHeadShapes(): Shapes {
    const shared = Object.entries(this.#sharedHead).map(([name, { shape }]) => [name, { shape }]);
    return { ...Object.fromEntries(shared), [this.outputBias]: { shape: [this.config.vocabulary] } };
  }

  /** The last state is given after the final norm. */
  hiddenStates(scope: Scope, picks?: Tensor): Tensor[] {
    const { layers, hidden, heads, isLocal, localWindow, rotaryBases, embeddingDropout } = this.config;
    const dropout = scope.isTraining ? this.config.attentionDropout : 0;
    const [rotateGlobal, rotateLocal] = [rotaryBases.global, rotaryBases.local].map((base) =>
      rotation(scope.input('positions'), heads, hidden / heads, base),
    );
    const words = scope.lookUp(this.wordTable, reshape(scope.input('ids'), [ANY]));
    const states = [scope.dropout(this.#normalise(scope, 'model.embeddings.norm', words), embeddingDropout)];
    for (let layer = 0; layer < layers; layer++) {
      const name = `model.layers.${layer}`;
      const input = layer === 0 ? states[0] : this.#normalise(scope, `${name}.attn_norm`, states[layer]);
      const [queries, keys, values] = project(scope, `${name}.attn.Wqkv`, input, 3);
      const rotate = isLocal[layer] ? rotateLocal : rotateGlobal;
      const settings = { heads, dropout, ...(isLocal[layer] && { reach: Math.floor(localWindow / 2) }) };
      const context = attention([rotate(queries), rotate(keys), values], scope.input('segments'), settings);
      // After the last attention no token affects another, so the rest of that layer can skip the unpicked ones.
      const pick = (all: Tensor): Tensor => (picks && layer === layers - 1 ? gatherRows(all, picks) : all);
      const attended = add(pick(states[layer]), scope.dropout(dense(scope, `${name}.attn.Wo`, pick(context)), dropout));
      states.push(add(attended, this.#feedForward(scope, name, attended)));
    }
    return states.with(layers, this.#normalise(scope, 'model.final_norm', states[layers]));
  }

  pieceLogits(scope: Scope, states: Tensor): Tensor {
    return linear(this.#transform(scope, states), scope.weight(this.wordTable), scope.weight(this.outputBias));
  }

  tokenClassifier(classes: number): Classifier {
    const last = linearClassifier(this.config.hidden, classes, this.config.classifierDropout);
    return {
      weights: { ...this.#sharedHead, ...last.weights },
      logits: (scope, states) => last.logits(scope, this.#transform(scope, states)),
    };
  }

  sequenceClassifier(classes: number): Classifier {
    return this.tokenClassifier(classes);
  }

  initialWeights(random: Random): Weights {
    const outputDeviation = INITIAL_DEVIATION / Math.sqrt(2 * this.config.layers);
    return randomWeights({ ...this.encoderShapes, ...this.pieceHeadShapes }, random, (name) => {
      let draw = random.normal();
      while (Math.abs(draw) > CUTOFF) draw = random.normal();
      return draw * (OUTPUT_MATRIX.test(name) ? outputDeviation : INITIAL_DEVIATION);
    });
  }

  /** Every head begins with this layer, so fine-tuning goes on from the one that pre-training left. */
  get #sharedHead(): FreshWeights {
    const { hidden } = this.config;
    return {
      'head.dense.weight': { shape: [hidden, hidden], deviation: INITIAL_DEVIATION, isInherited: true },
      'head.norm.weight': { shape: [hidden], value: 1, isInherited: true },
    };
  }

  #transform(scope: Scope, states: Tensor): Tensor {
    return this.#normalise(scope, 'head.norm', gelu(dense(scope, 'head.dense', states)));
  }

  #feedForward(scope: Scope, name: string, states: Tensor): Tensor {
    const [input, gate] = project(scope, `${name}.mlp.Wi`, this.#normalise(scope, `${name}.mlp_norm`, states), 2);
    return dense(scope, `${name}.mlp.Wo`, scope.dropout(mul(gelu(input), gate), this.config.dropout));
  }

  #normalise(scope: Scope, name: string, input: Tensor): Tensor {
    return normalise(scope, name, input, this.config.normEpsilon);
  }
}
