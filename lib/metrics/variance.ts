import { memoised, sum } from '../algorithms/collections.js';
import { influences } from './jackknife.js';
import type { Run } from './runs.js';
import { scoreOf, sentenceCount } from './tallies.js';

/**
 * How uncertain a mean score is, or the difference of two. Two things could have been otherwise: the seeds and the
 * sentences. They are crossed, as in Sellam et al. (2022), "The MultiBERTs", but the variance is taken apart into its
 * components, since a bootstrap of three models is far too narrow.
 *
 * The spread of the seeds' scores and the variance over sentences both hold the noise of one seed on one sentence,
 * so that part is measured too, and counted once.
 */

/** One draw of the luck of training: a pre-trained model with its runs, or a single run. */
export interface Draw {
  /** A draw that is in several samples has one name in all, which pairs them. */
  readonly name: string;
  readonly runs: readonly Run[];
}

/** Draws of one kind, on one dataset. Their mean enters the result with `weight`, which is negative for `against`. */
export interface Sample {
  readonly weight: number;
  readonly draws: readonly Draw[];
}

export interface Variance {
  /** The variance of the result. */
  readonly total: number;
  /** Its degrees of freedom. */
  readonly freedom: number;
  /** The part that the sentences would give if the runs were fixed, and its degrees of freedom. */
  readonly ofSentences: number;
  readonly sentenceFreedom: number;
  /** The same as `total` and `freedom`, for a design with so many draws in each sample. */
  with(draws: number): Pick<Variance, 'total' | 'freedom'>;
}

/** A score, and what it owes to each sentence. */
interface Point {
  value: number;
  readonly influences: Float64Array;
}

/** Samples that share no draw with any other, such as one side of an unpaired comparison. */
interface Block {
  readonly variance: number;
  /** The fewest draws in one of its samples. */
  readonly draws: number;
}

/**
 * Welch and Satterthwaite's degrees of freedom trust a spread that is small by chance. In simulations with two or
 * three models a side, they then call up to 13% of equal pairs different. So the seeds' degrees of freedom are at most
 * this many times those of the smaller side, and they rise only with the root of what the sentences add.
 */
const MOST_GAIN_OF_FREEDOM = 1.5;

function origin(sentences: number): Point {
  return { value: 0, influences: new Float64Array(sentences) };
}

function add(point: Point, { value, influences }: Point, weight: number): void {
  point.value += weight * value;
  for (let at = 0; at < influences.length; at++) point.influences[at] += weight * influences[at];
}

function meanOf(points: readonly Point[]): Point {
  const mean = origin(points[0].influences.length);
  for (const point of points) add(mean, point, 1 / points.length);
  return mean;
}

/** A point for each dataset. Their scores add up, and their sentences are apart. */
class Combination {
  readonly #points = new Map<string, Point>();

  add({ runs: [run] }: Draw, point: Point, weight: number): void {
    add(
      memoised(this.#points, run.sentences, () => origin(sentenceCount(run))),
      point,
      weight,
    );
  }

  get value(): number {
    return sum(this.#points.values(), ({ value }) => value);
  }

  get variance(): number {
    return sum(this.#points.values(), ({ influences }) => influences.reduce((all, one) => all + one * one, 0));
  }

  get freedom(): number {
    return Math.max(
      1,
      sum(this.#points.values(), ({ influences }) => influences.length - 1),
    );
  }
}

function blocksOf(samples: readonly Sample[], deviations: ReadonlyMap<string, Combination>): Block[] {
  let blocks: { names: string[]; draws: number }[] = [];
  for (const { draws } of samples) {
    const names = draws.map(({ name }) => name);
    const linked = blocks.filter((block) => block.names.some((name) => names.includes(name)));
    const merged = {
      names: [...new Set([...names, ...linked.flatMap((block) => block.names)])],
      draws: Math.min(draws.length, ...linked.map((block) => block.draws)),
    };
    blocks = [...blocks.filter((block) => !linked.includes(block)), merged];
  }
  return blocks.map(({ names, draws }) => ({
    draws,
    variance: sum(names, (name) => (deviations.get(name) as Combination).value ** 2),
  }));
}

/** `ofSeeds` is the part of `total` that was measured between the draws. */
function freedomOf(blocks: readonly Block[], ofSeeds: number, total: number, sentenceFreedom: number): number {
  if (ofSeeds === 0) return sentenceFreedom;
  const welch =
    sum(blocks, ({ variance }) => variance) ** 2 / sum(blocks, ({ variance, draws }) => variance ** 2 / (draws - 1));
  const fewest = Math.min(...blocks.map(({ draws }) => draws - 1));
  const seedFreedom = Math.min(welch || fewest, MOST_GAIN_OF_FREEDOM * fewest);
  const share = Math.min(1, ofSeeds / total);
  return 1 / (Math.sqrt(share) / seedFreedom + (1 - share) / sentenceFreedom);
}

/** With `isFixed` the draws are given, and only the sentences vary. Otherwise every sample needs two draws. */
export function varianceOf(samples: readonly Sample[], isFixed: boolean): Variance {
  const result = new Combination();
  /** Each draw's distance from the mean of its samples, scaled so that the squares add up to the result's variance. */
  const deviations = new Map<string, Combination>();
  for (const { weight, draws } of samples) {
    const points = draws.map(({ runs }) =>
      meanOf(runs.map((run) => ({ value: scoreOf(run), influences: influences(run) }))),
    );
    const centre = meanOf(points);
    result.add(draws[0], centre, weight);
    if (isFixed) continue;
    const scale = weight / Math.sqrt(draws.length * (draws.length - 1));
    for (const [at, draw] of draws.entries()) {
      const deviation = memoised(deviations, draw.name, () => new Combination());
      deviation.add(draw, points[at], scale);
      deviation.add(draw, centre, -scale);
    }
  }
  const { variance: ofSentences, freedom: sentenceFreedom } = result;
  const blocks = isFixed ? [] : blocksOf(samples, deviations);
  const ofSeeds = sum(blocks, ({ variance }) => variance);
  const ofBoth = sum(deviations.values(), ({ variance }) => variance);
  // No component is taken to be below 0.
  const lasting = Math.max(0, ofSentences - ofBoth);
  const shrinking = Math.max(ofSeeds, ofBoth);
  const total = lasting + shrinking;
  const fewest = Math.min(...blocks.map(({ draws }) => draws));
  const usualDraws = ofSeeds > 0 ? sum(blocks, ({ variance, draws }) => variance * draws) / ofSeeds : fewest;
  return {
    ...{ total, freedom: freedomOf(blocks, ofSeeds, total, sentenceFreedom), ofSentences, sentenceFreedom },
    with(draws) {
      const left = isFixed ? 0 : (shrinking * usualDraws) / draws;
      const larger = blocks.map((block) => ({ ...block, draws }));
      return { total: lasting + left, freedom: freedomOf(larger, left, lasting + left, sentenceFreedom) };
    },
  };
}
