import { Random } from '../../algorithms/random.js';
import { DataError } from '../../messages/errors.js';
import { configOf } from '../architectures/sizes.js';
import { architectureOf } from '../encoder.js';
import type { RuntimeOptions } from '../runtimes/options.js';
import type { Hardware } from '../runtimes/runtime.js';
import { startRuntime } from '../runtimes/start.js';
import { feedsOf, layoutOf } from './feeds.js';
import { maskedLanguageProgram } from './objective.js';

const VOCABULARY = { size: 64, pad: 1 };
const MASK = 4;
const LENGTHS = [32, 20, 27, 9];
const STEPS = 8;
const RATE = 1e-3;

export interface SelfTest {
  readonly description: string;
  readonly hardware: Hardware;
  readonly losses: readonly number[];
}

/** Trains a tiny model on one batch for a few steps, which needs every library that real training does. */
export async function selfTest(options: RuntimeOptions): Promise<SelfTest> {
  await using runtime = await startRuntime(options);
  const { description, hardware } = runtime;
  const random = new Random(1);
  const config = configOf({ size: 'tiny' }, VOCABULARY, LENGTHS[0]);
  const layout = layoutOf(LENGTHS.length, LENGTHS[0], 1, config.pad, !runtime.takesAnyLength);
  const examples = LENGTHS.map((length) => ({
    ids: Int32Array.from({ length }, () => MASK + 1 + (random.uint32() % (VOCABULARY.size - MASK - 1))),
    positions: [1, 5],
    replacements: [MASK, MASK],
  }));
  const session = await runtime.load(maskedLanguageProgram(config, layout, { precision: 'fp32', seed: 1 }));
  await session.write(architectureOf(config).initialWeights(random, false));
  const losses: number[] = [];
  for (let step = 0; step < STEPS; step++)
    losses.push(...(await session.step('train', feedsOf(examples, layout), RATE)));
  losses.push(...(await session.finish()));
  if (losses[STEPS - 1] < losses[0]) return { description, hardware, losses };
  throw new DataError(`on ${description}, the loss went from ${losses[0]} to ${losses[STEPS - 1]} and did not fall`);
}
