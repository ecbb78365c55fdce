import type { RecordBatch } from 'apache-arrow';
import { rowsOf, withoutColumns } from '../../arrow/batches.js';
import { columnData } from '../../arrow/columns.js';
import { type DatasetRow, MOST_WORDS } from '../../formats/datasets/sentence.js';
import { Random } from '../../random.js';
import { dense } from '../encoder.js';
import type { Scope } from '../runtime/program.js';
import { type Tensor, tf } from '../runtime/tensorflow.js';
import { biaffineParser } from './heads/biaffine.js';
import { wordClassifier } from './heads/classifier.js';
import { crfTagger } from './heads/crf.js';
import { type Learned, type Lesson, learn, type Supervisor } from './learning.js';
import { biLstm, biLstmWeights } from './lstm.js';
import { drawWeights, type FreshWeights, freshDense, headWeights, labelSet, type Network } from './network.js';
import type { Grid } from './packing.js';
import { FRAME_LENGTH, windowsOf } from './subwords.js';
import { type EmbeddedSentence, WordInputs } from './word-inputs.js';

/**
 * Networks on frozen word vectors. Tagging and parsing follow UDPipe Future (Straka, 2018): shared BiLSTM layers whose
 * directions are summed, residual from the second on, then one more for each head. Entities follow Straková et al.
 * (2019): the directions side by side, then a CRF. docs/evaluation.md lists the departures.
 */

export interface FrozenLesson extends Lesson {
  readonly task: 'upos' | 'parse' | 'ner';
  readonly hidden: number;
  readonly layers: number;
  readonly dropout: number;
}

type Row = DatasetRow & EmbeddedSentence;
type Design = Pick<Network, 'heads'> & {
  readonly weights: FreshWeights;
  /** From features to each head's states, all as [length, rows, width]. */
  layers(scope: Scope, features: Tensor, gaps: Tensor): Tensor[];
};

const EPSILON = 1e-8;
const BETA2 = { upos: 0.99, parse: 0.99, ner: 0.98 };

function rowsWithVectors(batch: RecordBatch): Row[] {
  const sentences = columnData(batch, 'vectors');
  const [words] = sentences.children;
  const start = (row: number): number => words.valueOffsets[sentences.valueOffsets[row]];
  return rowsOf<DatasetRow>(withoutColumns(batch, 'vectors')).map((sentence, row) => {
    return { ...sentence, vectors: (words.children[0].values as Float32Array).subarray(start(row), start(row + 1)) };
  });
}

function treebankDesign(train: readonly Row[], width: number, { task, hidden, layers, dropout }: FrozenLesson): Design {
  const heads = [wordClassifier('upos', labelSet(train, 'upos'), hidden, 0)];
  if (task === 'parse') heads.push(biaffineParser(labelSet(train, 'relations'), hidden));
  const shared = Array.from({ length: layers }, (_, layer) => `shared.${layer}`);
  const own = ['tagging', 'parsing'].slice(0, heads.length);
  const weights = [...shared, ...own].map((name, layer) => biLstmWeights(name, layer === 0 ? width : hidden, hidden));
  return {
    heads,
    weights: Object.assign(freshDense('tagging.dense', hidden, hidden), ...weights),
    layers(scope, features, gaps) {
      const layer = (input: Tensor, name: string): Tensor => {
        const output = scope.dropout(tf.add(...biLstm(scope, name, input, gaps)), dropout);
        return input === features ? output : tf.add(output, input);
      };
      const common = shared.reduce(layer, features);
      const [tagging, ...parsing] = own.map((name) => layer(common, name));
      const refined = tf.tanh(dense(scope, 'tagging.dense', tf.reshape(tagging, [-1, hidden])));
      return [tf.add(tagging, tf.reshape(scope.dropout(refined, dropout), tagging.shape)), ...parsing];
    },
  };
}

function entityDesign(train: readonly Row[], width: number, { hidden, layers, dropout }: FrozenLesson): Design {
  const names = Array.from({ length: layers }, (_, layer) => `entities.${layer}`);
  const weights = names.map((name, layer) => biLstmWeights(name, layer === 0 ? width : 2 * hidden, hidden));
  return {
    heads: [crfTagger(labelSet(train, 'entities'), 2 * hidden)],
    weights: Object.assign({}, ...weights),
    layers: (scope, features, gaps) => [
      names.reduce((input, name) => scope.dropout(tf.concat(biLstm(scope, name, input, gaps), 2), dropout), features),
    ],
  };
}

function recurrentNetwork(sentences: readonly Row[], lesson: FrozenLesson): Network {
  const words = new WordInputs(sentences, lesson.hidden);
  const train = sentences.filter(({ split }) => split === 'train');
  const design = (lesson.task === 'ner' ? entityDesign : treebankDesign)(train, words.width, lesson);
  return {
    heads: design.heads,
    weights: { ...words.weights, ...design.weights },
    window: MOST_WORDS + FRAME_LENGTH,
    windows(sentence, length) {
      // Only the slots matter here, since `feed` looks the words up.
      const onePieceEach = sentences[sentence].words.map(() => [0]);
      return windowsOf(onePieceEach, sentence, length, { start: 0, end: 0 });
    },
    inputs: (grid) => words.inputs(grid),
    feed: (windows, grid, noise) => words.feed(windows, grid, noise),
    states(scope: Scope, { rows, length }: Grid) {
      const byTime = (slots: Tensor): Tensor => tf.transpose(tf.reshape(slots, [rows, length, -1]), [1, 0, 2]);
      const features = scope.dropout(words.features(scope), lesson.dropout);
      const states = design.layers(scope, byTime(features), byTime(words.gaps(scope)));
      return states.map((steps) => tf.reshape(tf.transpose(steps, [1, 0, 2]), [rows * length, -1]));
    },
  };
}

export function trainHead(
  batches: Iterable<RecordBatch>,
  lesson: FrozenLesson,
  supervisor: Supervisor,
): Promise<Learned> {
  const sentences = Array.from(batches, rowsWithVectors).flat();
  const network = recurrentNetwork(sentences, lesson);
  const start = drawWeights({ ...network.weights, ...headWeights(network) }, new Random(lesson.seed));
  const adam = { beta1: 0.9, beta2: BETA2[lesson.task], epsilon: EPSILON, weightDecay: 0 };
  return learn({ network, sentences, start, adam }, lesson, supervisor);
}
