import { z } from 'zod';
import { MOST_WORDS } from '../../formats/datasets/sentence.js';
import { dense, linearClassifier } from '../blocks.js';
import { add, concat, reshape, tanh, transpose } from '../graph/ops.js';
import type { Scope } from '../graph/scope.js';
import { ANY, type Tensor } from '../graph/tensor.js';
import { type FreshWeights, freshDense } from '../weights.js';
import { biaffineParser } from './heads/biaffine.js';
import { wordHead } from './heads/classifier.js';
import { crfTagger } from './heads/crf.js';
import { biLstm, biLstmWeights } from './lstm.js';
import type { Network } from './network.js';
import type { Grid } from './packing.js';
import { FRAME_LENGTH, windowsOf } from './subwords.js';
import { type EmbeddedSentence, WordInputs } from './word-inputs.js';

/**
 * Networks on frozen word vectors. Tagging and parsing follow UDPipe Future (Straka, 2018): shared BiLSTM layers whose
 * directions are summed, residual from the second on, then one more for each head. Entities follow Straková et al.
 * (2019): the directions side by side, then a CRF. docs/paper.md lists the departures.
 */

const texts = z.array(z.string());

/** All that fixes such a network. The words and the labels are those of the train split, in the order of their rows. */
export const recurrentConfig = z.object({
  task: z.enum(['upos', 'parse', 'ner']),
  hidden: z.int(),
  layers: z.int(),
  dropout: z.number(),
  upos: texts,
  relations: texts,
  entities: texts,
  words: texts,
});

export type RecurrentConfig = z.infer<typeof recurrentConfig>;

type Design = Pick<Network, 'heads'> & {
  readonly weights: FreshWeights;
  /** From features to each head's states, all as [length, rows, width]. */
  layers(scope: Scope, features: Tensor, gaps: Tensor): Tensor[];
};

function treebankDesign(width: number, { task, hidden, layers, dropout, upos, relations }: RecurrentConfig): Design {
  const heads = [wordHead('upos', upos, linearClassifier(hidden, upos.length, 0))];
  if (task === 'parse') heads.push(biaffineParser(relations, hidden));
  const shared = Array.from({ length: layers }, (_, layer) => `shared.${layer}`);
  const own = ['tagging', 'parsing'].slice(0, heads.length);
  const weights = [...shared, ...own].map((name, layer) => biLstmWeights(name, layer === 0 ? width : hidden, hidden));
  return {
    heads,
    weights: Object.assign(freshDense('tagging.dense', hidden, hidden), ...weights),
    layers(scope, features, gaps) {
      const layer = (input: Tensor, name: string): Tensor => {
        const output = scope.dropout(add(...biLstm(scope, name, input, gaps)), dropout);
        return input === features ? output : add(output, input);
      };
      const common = shared.reduce(layer, features);
      const [tagging, ...parsing] = own.map((name) => layer(common, name));
      const refined = tanh(dense(scope, 'tagging.dense', reshape(tagging, [ANY, hidden])));
      return [add(tagging, reshape(scope.dropout(refined, dropout), tagging.shape)), ...parsing];
    },
  };
}

function entityDesign(width: number, { hidden, layers, dropout, entities }: RecurrentConfig): Design {
  const names = Array.from({ length: layers }, (_, layer) => `entities.${layer}`);
  const weights = names.map((name, layer) => biLstmWeights(name, layer === 0 ? width : 2 * hidden, hidden));
  return {
    heads: [crfTagger(entities, 2 * hidden)],
    weights: Object.assign({}, ...weights),
    layers: (scope, features, gaps) => [
      names.reduce((input, name) => scope.dropout(concat(biLstm(scope, name, input, gaps), 2), dropout), features),
    ],
  };
}

export function recurrentNetwork(sentences: readonly EmbeddedSentence[], config: RecurrentConfig): Network {
  const words = new WordInputs(sentences, config.words, config.hidden);
  const design = (config.task === 'ner' ? entityDesign : treebankDesign)(words.width, config);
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
      const byTime = (slots: Tensor): Tensor => transpose(reshape(slots, [rows, length, ANY]), [1, 0, 2]);
      const features = scope.dropout(words.features(scope), config.dropout);
      const states = design.layers(scope, byTime(features), byTime(words.gaps(scope)));
      return states.map((steps) => reshape(transpose(steps, [1, 0, 2]), [rows * length, ANY]));
    },
  };
}
