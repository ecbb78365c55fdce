import type { Random } from '../../algorithms/random.js';
import { dense, linearClassifier, normalise } from '../blocks.js';
import { attention, gelu, linear } from '../graph/layers.js';
import { add, gatherRows, range, reshape, tanh } from '../graph/ops.js';
import type { Scope } from '../graph/scope.js';
import { ANY, type Tensor } from '../graph/tensor.js';
import { denseShapes, freshDense, INITIAL_DEVIATION, randomWeights, type Shapes, type Weights } from '../weights.js';
import type { Architecture, Classifier, CommonConfig } from './architecture.js';

/**
 * BERT (Devlin et al., 2019) and RoBERTa (Liu et al., 2019), as transformers defines them: learned positions, layer
 * norm after each residual sum, and exact GELU. They differ in the names of weights and in the first position.
 */

export interface BertConfig extends CommonConfig {
  readonly family: 'bert' | 'roberta' | 'camembert' | 'xlm-roberta';
  readonly tokenTypes: number;
}

const BERT_NAMES = {
  prefix: 'bert',
  headDense: 'cls.predictions.transform.dense',
  headNorm: 'cls.predictions.transform.LayerNorm',
  outputBias: 'cls.predictions.bias',
};
const ROBERTA_NAMES = {
  prefix: 'roberta',
  headDense: 'lm_head.dense',
  headNorm: 'lm_head.layer_norm',
  outputBias: 'lm_head.bias',
};
const BERT_POOLER = 'bert.pooler.dense';

const SINUSOID_AMPLITUDE = 0.04;
const SINUSOID_BASE = 100;

function normShapes(name: string, width: number): Shapes {
  return { [`${name}.weight`]: { shape: [width] }, [`${name}.bias`]: { shape: [width] } };
}

function sinusoids({ positions, hidden }: BertConfig): Float32Array {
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

export class Bert implements Architecture {
  readonly prefix: string;
  readonly wordTable: string;
  readonly outputBias: string;
  readonly window: number;
  readonly pooling = 'first';
  readonly #names: typeof BERT_NAMES;
  readonly #positionTable: string;
  readonly #typeTable: string;
  /** RoBERTa leaves unused the rows of its position table up to the id of padding. */
  readonly #firstPosition: number;

  constructor(private readonly config: BertConfig) {
    this.#names = config.family === 'bert' ? BERT_NAMES : ROBERTA_NAMES;
    this.prefix = this.#names.prefix;
    this.outputBias = this.#names.outputBias;
    [this.wordTable, this.#positionTable, this.#typeTable] = ['word', 'position', 'token_type'].map(
      (kind) => `${this.prefix}.embeddings.${kind}_embeddings.weight`,
    );
    this.#firstPosition = config.family === 'bert' ? 0 : config.pad + 1;
    this.window = config.positions - this.#firstPosition;
  }

  get encoderShapes(): Shapes {
    const { vocabulary, positions, tokenTypes, layers, hidden, intermediate } = this.config;
    const shapes: Shapes = {
      [this.wordTable]: { shape: [vocabulary, hidden] },
      [this.#positionTable]: { shape: [positions, hidden] },
      [this.#typeTable]: { shape: [tokenTypes, hidden] },
      ...normShapes(`${this.prefix}.embeddings.LayerNorm`, hidden),
    };
    for (let layer = 0; layer < layers; layer++) {
      const name = `${this.prefix}.encoder.layer.${layer}`;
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

  get pieceHeadShapes(): Shapes {
    const { hidden, vocabulary } = this.config;
    return {
      ...denseShapes(this.#names.headDense, hidden, hidden),
      ...normShapes(this.#names.headNorm, hidden),
      [this.outputBias]: { shape: [vocabulary] },
    };
  }

  hiddenStates(scope: Scope, picks?: Tensor): Tensor[] {
    const { layers } = this.config;
    const states = [this.#embed(scope)];
    for (let layer = 0; layer < layers; layer++) {
      const name = `${this.prefix}.encoder.layer.${layer}`;
      // After the last attention no token affects another, so three quarters of that layer can skip the unpicked ones.
      const pick = (all: Tensor): Tensor => (picks && layer === layers - 1 ? gatherRows(all, picks) : all);
      const context = this.#attend(scope, `${name}.attention.self`, states[layer]);
      const attended = this.#addResidual(scope, `${name}.attention.output`, pick(context), pick(states[layer]));
      const expanded = gelu(dense(scope, `${name}.intermediate.dense`, attended));
      states.push(this.#addResidual(scope, `${name}.output`, expanded, attended));
    }
    return states;
  }

  pieceLogits(scope: Scope, states: Tensor): Tensor {
    const { headDense, headNorm } = this.#names;
    const transformed = normalise(scope, headNorm, gelu(dense(scope, headDense, states)), this.config.normEpsilon);
    return linear(transformed, scope.weight(this.wordTable), scope.weight(this.outputBias));
  }

  tokenClassifier(classes: number): Classifier {
    return linearClassifier(this.config.hidden, classes, this.config.dropout);
  }

  /** One hidden layer. BERT's is its pooler, which was pre-trained. */
  sequenceClassifier(classes: number): Classifier {
    const { family, hidden, dropout } = this.config;
    const isBert = family === 'bert';
    const [first, second] = isBert ? [BERT_POOLER, 'classifier'] : ['classifier.dense', 'classifier.out_proj'];
    const hiddenLayer = Object.entries(freshDense(first, hidden, hidden, INITIAL_DEVIATION));
    return {
      weights: {
        ...Object.fromEntries(hiddenLayer.map(([name, spec]) => [name, { ...spec, isInherited: isBert }])),
        ...freshDense(second, hidden, classes, INITIAL_DEVIATION),
      },
      logits(scope, states): Tensor {
        const pooled = tanh(dense(scope, first, isBert ? states : scope.dropout(states, dropout)));
        return dense(scope, second, scope.dropout(pooled, dropout));
      },
    };
  }

  /** A primed position table holds sinusoids. */
  initialWeights(random: Random, isPrimed: boolean): Weights {
    const { pad, hidden } = this.config;
    const weights = randomWeights({ ...this.encoderShapes, ...this.pieceHeadShapes }, random);
    if (isPrimed) weights.set(this.#positionTable, sinusoids(this.config));
    weights.get(this.#typeTable)?.fill(0);
    for (const table of [this.wordTable, this.#positionTable])
      weights.get(table)?.fill(0, pad * hidden, (pad + 1) * hidden);
    return weights;
  }

  #embed(scope: Scope): Tensor {
    const flat = (input: string): Tensor => reshape(scope.input(input), [ANY]);
    const words = scope.lookUp(this.wordTable, flat('ids'));
    const positions = scope.lookUp(this.#positionTable, add(flat('positions'), this.#firstPosition));
    const hasTypes = this.config.tokenTypes > 1 && scope.hasInput('types');
    const sum = add(add(words, positions), scope.lookUp(this.#typeTable, hasTypes ? flat('types') : range(1)));
    const normalised = normalise(scope, `${this.prefix}.embeddings.LayerNorm`, sum, this.config.normEpsilon);
    return scope.dropout(normalised, this.config.dropout);
  }

  #attend(scope: Scope, name: string, states: Tensor): Tensor {
    const { heads, attentionDropout } = this.config;
    const projections = ['query', 'key', 'value'].map((role) => dense(scope, `${name}.${role}`, states));
    return attention(projections, scope.input('segments'), { heads, dropout: scope.isTraining ? attentionDropout : 0 });
  }

  #addResidual(scope: Scope, name: string, input: Tensor, residual: Tensor): Tensor {
    const output = scope.dropout(dense(scope, `${name}.dense`, input), this.config.dropout);
    return normalise(scope, `${name}.LayerNorm`, add(output, residual), this.config.normEpsilon);
  }
}
