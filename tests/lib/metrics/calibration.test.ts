import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../../lib/algorithms/random.js';
import { type Comparison, compare } from '../../../lib/metrics/comparison.js';
import type { Run } from '../../../lib/metrics/runs.js';
import { judge, type Verdict } from '../../../lib/metrics/verdicts.js';

// Simulated experiments with known variances. With SHOW=1 it prints the figures that docs/evaluation.md gives.

const test = suite('how often a verdict is wrong');

const EXPERIMENTS = 1000;
const SENTENCES = 20;
const SEEDS = [1, 2];
const MASKED = new Int32Array(SENTENCES).fill(1);

/** Standard deviations, each of what that cause adds to a run's score. */
interface World {
  readonly model: number;
  readonly seed: number;
  /** The sentences suit one side better than the other. */
  readonly taste: number;
  /** One run's luck on each sentence. */
  readonly noise: number;
  /** How much less the second side varies. */
  readonly steadier?: number;
  /** Whether both sides tune the same models. */
  readonly isPaired?: boolean;
}

const WORLDS: Record<string, World> = {
  'single answers differ most': { model: 0.2, seed: 0.2, taste: 0.1, noise: 1 },
  'models differ most': { model: 1, seed: 0.5, taste: 0.4, noise: 0.3 },
  'one side is steadier': { model: 1, seed: 0.2, taste: 0.1, noise: 0.1, steadier: 4 },
  'the sides share their models': { model: 1, seed: 0.5, taste: 0.1, noise: 0.3, isPaired: true },
};

/** Each run gives a loss on each sentence. The two sides are equally good. */
function experiments(world: World, models: number): Comparison[] {
  const random = new Random(1, models);
  const bySentence = (deviation: number, base = new Float64Array(SENTENCES), level = 0) => {
    const values = base.slice();
    // Uniform, which is quicker to draw than normal.
    const width = deviation * Math.sqrt(12 * SENTENCES);
    for (let at = 0; at < SENTENCES; at++) values[at] += level + width * (random.float() - 0.5);
    return values;
  };
  return Array.from({ length: EXPERIMENTS }, () => {
    const difficulty = bySentence(2);
    const shared = Array.from({ length: models }, () => random.normal());
    const [ours, theirs] = [0, 1].map((side) => {
      const ofSide = bySentence(world.taste, difficulty);
      const scale = side === 1 ? 1 / (world.steadier ?? 1) : 1;
      return shared.flatMap((ofShared, model) => {
        const lineage = [world.isPaired ? `${model}` : `${side} ${model}`];
        const ofModel = world.model * (world.isPaired ? ofShared : random.normal());
        return SEEDS.map((seed): Run => {
          const loss = bySentence(world.noise, ofSide, scale * (ofModel + world.seed * random.normal()));
          return {
            split: 'test',
            metric: 'loss',
            sentences: '',
            id: `${side} ${model} ${seed}`,
            lineage,
            loss,
            masked: MASKED,
          };
        });
      });
    });
    return compare(ours, theirs);
  });
}

/** A true gain moves the difference and nothing else, so the same experiments serve with and without one. */
function percentCalled(verdicts: Verdict[], comparisons: Comparison[], gain = 0): number {
  const judged = comparisons.flatMap((one) => judge([{ ...one, difference: one.difference - gain }]));
  return (100 * judged.filter(({ verdict }) => verdicts.includes(verdict)).length) / EXPERIMENTS;
}

for (const [name, world] of Object.entries(WORLDS)) {
  test(`where ${name}, at most 7% of verdicts are false, and five models find three standard deviations`, () => {
    const designs = [2, 3, 5].map((models) => experiments(world, models));
    const wrong = designs.map((comparisons) => percentCalled(['better', 'worse'], comparisons));
    const { model, seed, taste, noise } = world;
    const deviation = Math.sqrt(model ** 2 + taste ** 2 + (seed ** 2 + noise ** 2) / SEEDS.length);
    const found = percentCalled(['better'], designs[2], 3 * deviation);
    const figures = `${name}: ${wrong.join('%, ')}% false, and ${found}% found`;
    if (process.env.SHOW) console.log(figures);
    assert.ok(Math.max(...wrong) <= 7 && found >= 90, figures);
  });
}

test.run();
