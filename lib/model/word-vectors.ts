import { setImmediate } from 'node:timers/promises';
import { memoised, sum } from '../collections.js';
import { loadTokenizer } from '../text/tokenizer/index.js';
import { encoderShapes, windowOf } from './architecture.js';
import { encoderInputs, hiddenStates } from './encoder.js';
import type { Model } from './folder.js';
import { type Precision, Program } from './runtime/program.js';
import { tf } from './runtime/tensorflow.js';
import { type Grid, type Placed, packedIds, packRows } from './tasks/packing.js';
import { type Window, windowsOf, wordEncoder } from './tasks/subwords.js';

/** The paper's frozen features: for each word, the mean of the last four layers, then the mean over its subwords. */

const AVERAGED_LAYERS = 4;
const BATCH_TOKENS = 1024;

function gridFor(windows: readonly Window[]): Grid {
  const length = windows.reduce((longest, { ids }) => Math.max(longest, ids.length), 1);
  const tokens = sum(windows, ({ ids }) => ids.length);
  return { rows: Math.max(1, Math.round(Math.min(BATCH_TOKENS, tokens) / length)), length };
}

function featureProgram(model: Model, grid: Grid, precision: Precision): Program {
  const weights = encoderShapes(model.config);
  const program = new Program({
    weights,
    precision,
    graphs: {
      features: {
        inputs: encoderInputs(grid.rows, grid.length),
        outputs(scope) {
          const layers = hiddenStates(scope, model.config).slice(1).slice(-AVERAGED_LAYERS);
          return { features: tf.mul(tf.addN(layers), 1 / layers.length) };
        },
      },
    },
  });
  program.write(model.read(weights));
  return program;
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
  const grid = gridFor(cut.flat());
  const batches = packRows(
    cut.flat().map((window) => [window]),
    grid,
  );
  using program = featureProgram(model, grid, precision);
  // Packing changes the order a little, so a few sentences wait here for their turn.
  const started = new Map<number, Float32Array>();
  const vectorsOf = (index: number): Float32Array =>
    memoised(started, index, () => new Float32Array(sentences[index].length * config.hidden));
  for (const index of sentences.keys()) {
    while (windowsLeft[index] > 0) {
      const windows: Placed[] = batches.next().value.flat();
      const { features } = program.run('features', { ...packedIds(windows, grid, config.pad) });
      for (const window of windows) {
        averageSubwords(features, config.hidden, window, vectorsOf(window.sentence));
        windowsLeft[window.sentence]--;
      }
      // Lets progress out, and a request to stop in.
      await setImmediate();
    }
    yield vectorsOf(index);
    started.delete(index);
  }
}
