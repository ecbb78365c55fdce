import { memoised } from '../../algorithms/collections.js';
import type { Sentence } from '../../formats/datasets/sentence.js';
import type { TaskName } from '../../metrics/metrics.js';
import { loadTokenizer } from '../../text/tokenizer/index.js';
import { textIds } from '../documents/text-ids.js';
import {
  architectureOf,
  type EncoderConfig,
  encoderInputs,
  encoderShapes,
  hiddenStates,
  windowOf,
} from '../encoder.js';
import { type Model, readsTypes } from '../folder.js';
import type { Weights } from '../weights.js';
import { biaffineParser } from './heads/biaffine.js';
import { sequenceHead, wordHead } from './heads/classifier.js';
import type { Head, Network } from './network.js';
import { packedIds, packedTypes } from './packing.js';
import { countPieces, FRAME_LENGTH, pairWindow, type Window, windowsOf, wordEncoder } from './subwords.js';

/**
 * The encoder under a task's head. Its word table holds only the pieces of the given sentences: Adam would not move
 * the other rows, and XLM-RoBERTa has 250,002 of them.
 */
export interface Transformer extends Network {
  /** How many texts or pairs are longer than the window. */
  readonly truncated: number;
  /** From the weights of a whole model to this network's. */
  narrow(whole: Weights): Weights;
  /** Writes this network's weights back into those of a whole model. */
  widen(own: Weights, whole: Weights): Weights;
}

/** A text or a pair is one window, and loses what does not fit. A sentence to tag becomes as many as it needs. */
interface Cutter {
  readonly isCut: boolean;
  windows(length: number): Window[];
}

function headFor(task: TaskName, labels: readonly string[], config: EncoderConfig): Head {
  const architecture = architectureOf(config);
  if (task === 'parse') return biaffineParser(labels, config.hidden);
  if (task === 'nli' || task === 'classify') return sequenceHead(labels, architecture);
  return wordHead(task === 'upos' ? task : 'entities', labels, architecture.tokenClassifier(labels.length));
}

export async function transformer(
  model: Model,
  task: TaskName,
  labels: readonly string[],
  sentences: readonly Sentence[],
  textLength: number = windowOf(model.config),
): Promise<Transformer> {
  const tokenizer = await loadTokenizer(model.tokenizer);
  const { bos, eos, unk } = tokenizer.vocabulary;
  const { hidden, pad } = model.config;
  const { wordTable } = architectureOf(model.config);
  const window = task === 'classify' ? textLength : windowOf(model.config);
  const rows = new Map<number, number>();
  const rowOf = (id: number): number => memoised(rows, id, () => rows.size);
  const padding = rowOf(pad);
  const frame = { start: rowOf(bos), end: rowOf(eos), separator: tokenizer.pairSeparator.map(rowOf) };
  const piecesOf = wordEncoder({ encode: (text) => tokenizer.encode(text).map(rowOf) }, rowOf(unk));
  const cutters = sentences.map(({ words, hypothesis, text }, sentence): Cutter => {
    if (task === 'classify') {
      const { ids, isCut } = textIds(tokenizer, text ?? words.join(' '), window);
      const whole = { sentence, firstWord: 0, ids: ids.map(rowOf), bounds: [1] };
      return { isCut, windows: () => [whole] };
    }
    const [first, second] = [words.map(piecesOf), hypothesis?.map(piecesOf)];
    if (!second) return { isCut: false, windows: (length) => windowsOf(first, sentence, length, frame) };
    return {
      isCut: countPieces(first) + countPieces(second) + FRAME_LENGTH + frame.separator.length > window,
      windows: (length) => [pairWindow(first, second, sentence, length, frame)],
    };
  });
  const config = { ...model.config, vocabulary: rows.size };
  const hasTypes = task === 'nli' && readsTypes(config, tokenizer);

  return {
    heads: [headFor(task, labels, config)],
    weights: encoderShapes(config),
    window,
    truncated: cutters.filter(({ isCut }) => isCut).length,
    windows: (sentence, length) => cutters[sentence].windows(length),
    inputs({ rows, length }) {
      const inputs = encoderInputs([rows, length]);
      return hasTypes ? { ...inputs, types: inputs.ids } : inputs;
    },
    feed: (windows, grid) => ({
      ...packedIds(windows, grid, padding),
      ...(hasTypes && { types: packedTypes(windows, grid) }),
    }),
    states: (scope) => hiddenStates(scope, config).slice(-1),
    narrow(whole) {
      const full = whole.get(wordTable) as Float32Array;
      const table = new Float32Array(rows.size * hidden);
      for (const [id, row] of rows) table.set(full.subarray(id * hidden, (id + 1) * hidden), row * hidden);
      return new Map(whole).set(wordTable, table);
    },
    widen(own, whole) {
      const [table, full] = [own, whole].map((weights) => weights.get(wordTable) as Float32Array);
      for (const [id, row] of rows) full.set(table.subarray(row * hidden, (row + 1) * hidden), id * hidden);
      return new Map(own).set(wordTable, full);
    },
  };
}
