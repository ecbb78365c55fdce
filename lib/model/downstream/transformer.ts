import { memoised } from '../../algorithms/collections.js';
import type { Sentence } from '../../formats/datasets/sentence.js';
import type { TaskName } from '../../metrics/metrics.js';
import { loadTokenizer } from '../../text/tokenizer/index.js';
import { encoderShapes, type Weights, WORD_TABLE, windowOf } from '../architecture.js';
import { encoderInputs, hiddenStates } from '../encoder.js';
import type { Model } from '../folder.js';
import { biaffineParser } from './heads/biaffine.js';
import { pairClassifier, wordClassifier } from './heads/classifier.js';
import type { Head, Network } from './network.js';
import { packedIds } from './packing.js';
import { countPieces, FRAME_LENGTH, pairWindow, windowsOf, wordEncoder } from './subwords.js';

/**
 * The encoder under a task's head. Its word table holds only the pieces of the given sentences: Adam would not move
 * the other rows, and XLM-RoBERTa has 250,002 of them.
 */
export interface Transformer extends Network {
  /** How many pairs are longer than the window. */
  readonly truncated: number;
  /** From the weights of a whole model to this network's. */
  narrow(whole: Weights): Weights;
  /** Writes this network's weights back into those of a whole model. */
  widen(own: Weights, whole: Weights): Weights;
}

function headFor(task: TaskName, labels: readonly string[], { config: { hidden, dropout } }: Model): Head {
  const heads: Record<TaskName, () => Head> = {
    upos: () => wordClassifier('upos', labels, hidden, dropout),
    parse: () => biaffineParser(labels, hidden),
    ner: () => wordClassifier('entities', labels, hidden, dropout),
    nli: () => pairClassifier(labels, hidden, dropout),
    classify: () => pairClassifier(labels, hidden, dropout),
  };
  return heads[task]();
}

export async function transformer(
  model: Model,
  task: TaskName,
  labels: readonly string[],
  sentences: readonly Sentence[],
): Promise<Transformer> {
  const tokenizer = await loadTokenizer(model.tokenizer);
  const { bos, eos, unk } = tokenizer.vocabulary;
  const { hidden, pad } = model.config;
  // Padding keeps its id.
  const rows = new Map(Array.from({ length: pad + 1 }, (_, id) => [id, id]));
  const rowOf = (id: number): number => memoised(rows, id, () => rows.size);
  const frame = { start: rowOf(bos), end: rowOf(eos) };
  const piecesOf = wordEncoder({ encode: (text) => tokenizer.encode(text).map(rowOf) }, rowOf(unk));
  const encoded = sentences.map(({ words, hypothesis }) => ({
    first: words.map(piecesOf),
    second: hypothesis?.map(piecesOf),
  }));
  const config = { ...model.config, vocabulary: rows.size };
  const window = windowOf(config);
  const room = window - 2 * FRAME_LENGTH;

  return {
    heads: [headFor(task, labels, model)],
    weights: encoderShapes(config),
    window,
    truncated: encoded.filter(({ first, second }) => second && countPieces(first) + countPieces(second) > room).length,
    windows(sentence, length) {
      const { first, second } = encoded[sentence];
      return second ? [pairWindow(first, second, sentence, length, frame)] : windowsOf(first, sentence, length, frame);
    },
    inputs: ({ rows, length }) => encoderInputs([rows, length]),
    feed: (windows, grid) => ({ ...packedIds(windows, grid, pad) }),
    states: (scope) => hiddenStates(scope, config).slice(-1),
    narrow(whole) {
      const full = whole.get(WORD_TABLE) as Float32Array;
      const table = new Float32Array(rows.size * hidden);
      for (const [id, row] of rows) table.set(full.subarray(id * hidden, (id + 1) * hidden), row * hidden);
      return new Map(whole).set(WORD_TABLE, table);
    },
    widen(own, whole) {
      const [table, full] = [own, whole].map((weights) => weights.get(WORD_TABLE) as Float32Array);
      for (const [id, row] of rows) full.set(table.subarray(row * hidden, (row + 1) * hidden), id * hidden);
      return new Map(own).set(WORD_TABLE, full);
    },
  };
}
