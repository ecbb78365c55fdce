import { memoised, sum } from '../algorithms/collections.js';
import { loadTokenizer } from '../text/tokenizer/index.js';
import { type Grid, type Placed, packedIds, packRows } from './downstream/packing.js';
import { type Window, windowsOf, wordEncoder } from './downstream/subwords.js';
import { encoderInputs, encoderShapes, hiddenStates, windowOf } from './encoder.js';
import type { Model } from './folder.js';
import { addAll, mul } from './graph/ops.js';
import { type Precision, type Program, recordProgram } from './graph/program.js';
import { INFERENCE_TOKENS, type Runtime } from './runtimes/runtime.js';
import type { Outputs } from './runtimes/session.js';

/** The paper's frozen features: for each word, the mean of the last four layers, then the mean over its subwords. */

const AVERAGED_LAYERS = 4;

function gridFor(windows: readonly Window[], batchTokens: number): Grid {
  const length = windows.reduce((longest, { ids }) => Math.max(longest, ids.length), 1);
  const tokens = sum(windows, ({ ids }) => ids.length);
  return { rows: Math.max(1, Math.round(Math.min(batchTokens, tokens) / length)), length };
}

function featureProgram(model: Model, grid: Grid, precision: Precision): Program {
  return recordProgram({
    weights: encoderShapes(model.config),
    precision,
    graphs: {
      features: {
        inputs: encoderInputs([grid.rows, grid.length]),
        outputs(scope) {
          const layers = hiddenStates(scope, model.config).slice(1).slice(-AVERAGED_LAYERS);
          return { features: mul(addAll(layers), 1 / layers.length) };
        },
      },
    },
  });
}

function averageSubwords(features: Float32Array, width: number, window: Placed, vectors: Float32Array): void {
  const { slot, bounds, firstWord } = window;
  for (let word = 0; word + 1 < bounds.length; word++) {
    const target = (firstWord + word) * width;
    const share = 1 / (bounds[word + 1] - bounds[word]);
    for (let token = slot + bounds[word]; token < slot + bounds[word + 1]; token++) {
      for (let column = 0; column < width; column++)
        vectors[target + column] += share * features[token * width + column];
    }
  }
}

/** For each sentence in order, its words' vectors end to end. One that is too long is read in several windows. */
export async function* wordVectors(
  runtime: Runtime,
  model: Model,
  sentences: readonly (readonly string[])[],
  precision: Precision,
): AsyncGenerator<Float32Array> {
  const { config } = model;
  const tokenizer = await loadTokenizer(model.tokenizer);
  const { bos, eos, unk } = tokenizer.vocabulary;
  const encodeWord = wordEncoder(tokenizer, unk);
  const cut = sentences.map((words, index) =>
    windowsOf(words.map(encodeWord), index, windowOf(config), { start: bos, end: eos }),
  );
  const windowsLeft = cut.map((windows) => windows.length);
  const grid = gridFor(cut.flat(), INFERENCE_TOKENS[runtime.hardware.kind]);
  const batches = packRows(
    cut.flat().map((window) => [window]),
    grid,
  );
  const session = await runtime.load(featureProgram(model, grid, precision));
  await session.write(model.read(encoderShapes(config)));
  const results = session.runEach('features', batches, (batch) => ({ ...packedIds(batch.flat(), grid, config.pad) }));
  // Packing changes the order a little, so a few sentences wait here for their turn.
  const started = new Map<number, Float32Array>();
  const vectorsOf = (index: number): Float32Array =>
    memoised(started, index, () => new Float32Array(sentences[index].length * config.hidden));
  for (const index of sentences.keys()) {
    while (windowsLeft[index] > 0) {
      const [batch, { features }]: [Placed[][], Outputs] = (await results.next()).value;
      for (const window of batch.flat()) {
        averageSubwords(features, config.hidden, window, vectorsOf(window.sentence));
        windowsLeft[window.sentence]--;
      }
    }
    yield vectorsOf(index);
    started.delete(index);
  }
}
