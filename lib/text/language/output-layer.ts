import type { FastTextModel } from '../../formats/fasttext.js';
import { type Detection, UNDETECTED } from './detector.js';

/** From a text's mean vector to the probabilities of its labels, after fastText's `loss.cc`. Among equals the last one wins. */

export type OutputWeights = Pick<FastTextModel, 'loss' | 'dimensions' | 'labels' | 'labelCounts' | 'output'>;

export interface OutputLayer {
  likeliest(hidden: Float32Array): Detection;
  /** For the vector that `likeliest` was last given. It has no `EPSILON`, so two rivals cannot both pass a half. */
  probabilityOf(label: number, hidden: Float32Array): number;
}

/** fastText adds this before every logarithm, so a probability can slightly exceed 1. */
const EPSILON = 1e-5;
/** Its logistic losses read the sigmoid from a table with this many steps, between minus and plus this bound. */
const SIGMOID_STEPS = 512;
const SIGMOID_BOUND = 8;

function sigmoid(value: number): number {
  return 1 / (1 + Math.exp(-value));
}

function activation({ output, dimensions }: OutputWeights, row: number, hidden: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < dimensions; at++) sum += output[row * dimensions + at] * hidden[at];
  return sum;
}

/** Huffman's tree over the labels. Nodes below `counts.length` are leaves; the others' children are listed in pairs. */
function huffmanChildren(labelCounts: readonly number[]): Int32Array {
  const labels = labelCounts.length;
  const counts = [...labelCounts, ...new Array<number>(labels - 1).fill(Number.POSITIVE_INFINITY)];
  const children = new Int32Array(2 * (labels - 1));
  let leaf = labels - 1;
  let inner = labels;
  const lightest = (): number => (leaf >= 0 && counts[leaf] < counts[inner] ? leaf-- : inner++);
  for (let node = 0; node < labels - 1; node++) {
    const left = lightest();
    const right = lightest();
    children.set([left, right], 2 * node);
    counts[labels + node] = counts[left] + counts[right];
  }
  return children;
}

function hierarchical(model: OutputWeights): OutputLayer {
  const labels = model.labels.length;
  const root = 2 * labels - 2;
  const children = huffmanChildren(model.labelCounts);

  // The likelier branch goes first, so that the other is nearly always abandoned at once.
  function search(node: number, probability: number, hidden: Float32Array, best: Detection): Detection {
    if (probability < best.probability) return best;
    if (node < labels) return { label: node, probability };
    const right = sigmoid(activation(model, node - labels, hidden));
    const likelier = 2 * (node - labels) + (right > 0.5 ? 1 : 0);
    const share = Math.max(right, 1 - right);
    const found = search(children[likelier], probability * (share + EPSILON), hidden, best);
    return search(children[likelier ^ 1], probability * (1 - share + EPSILON), hidden, found);
  }

  /** Each node's place in `children`, which gives its parent and its side. */
  const places = new Int32Array(children.length);
  for (const [place, child] of children.entries()) places[child] = place;

  function probabilityOf(label: number, hidden: Float32Array): number {
    let probability = 1;
    for (let node = label; node < root; node = labels + (places[node] >> 1)) {
      const right = sigmoid(activation(model, places[node] >> 1, hidden));
      probability *= places[node] & 1 ? right : 1 - right;
    }
    return probability;
  }

  return { likeliest: (hidden) => search(root, 1, hidden, UNDETECTED), probabilityOf };
}

function tabulatedSigmoid(value: number): number {
  if (Math.abs(value) > SIGMOID_BOUND) return value > 0 ? 1 : 0;
  const step = (2 * SIGMOID_BOUND) / SIGMOID_STEPS;
  return sigmoid(Math.floor(value / step) * step);
}

function flat(model: OutputWeights): OutputLayer {
  const scores = new Float64Array(model.labels.length);
  const isSoftmax = model.loss === 'softmax';
  let top = 0;
  let total = 0;

  function probabilityOf(label: number): number {
    return isSoftmax ? Math.exp(scores[label] - top) / total : scores[label];
  }

  function likeliest(hidden: Float32Array): Detection {
    let label = 0;
    for (let row = 0; row < scores.length; row++) {
      const score = activation(model, row, hidden);
      scores[row] = isSoftmax ? score : tabulatedSigmoid(score);
      if (scores[row] >= scores[label]) label = row;
    }
    top = scores[label];
    if (isSoftmax) total = scores.reduce((sum, score) => sum + Math.exp(score - top), 0);
    return { label, probability: probabilityOf(label) + EPSILON };
  }

  return { likeliest, probabilityOf };
}

export function outputLayer(model: OutputWeights): OutputLayer {
  return model.loss === 'hierarchical' ? hierarchical(model) : flat(model);
}
