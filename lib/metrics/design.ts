import { mean } from '../algorithms/collections.js';
import { arranged, modelsAmong, type Run } from './runs.js';
import { scoreOf } from './tallies.js';
import type { Sample } from './variance.js';

/** How some runs are laid out in sides, datasets and pre-trained models, and what they can therefore be evidence of. */

/** What a question takes as given. With nothing fixed, it is about any model that the same recipe would make. */
export const FIXED = ['models', 'runs'] as const;
export type Fixed = (typeof FIXED)[number];

/** By dataset, and then by model. */
export type Side = readonly (readonly (readonly Run[])[])[];

/** A side's score is the mean over datasets, of the mean over models, of the mean of each one's runs. */
export function scoreOfSide(side: Side, weights?: readonly Int32Array[]): number {
  return mean(
    side.map((models, at) => mean(models.map((runs) => mean(runs.map((run) => scoreOf(run, weights?.[at])))))),
  );
}

export class Design {
  readonly sides: readonly Side[];
  readonly modelOf: (run: Run) => string;

  /** The first side counts for the result, and a second against it. */
  constructor(...sides: (readonly Run[])[]) {
    this.modelOf = modelsAmong(sides.flat());
    this.sides = sides.map((runs) => arranged(runs, this.modelOf));
  }

  /** The fewest pre-trained models that a side has on a dataset. */
  get models(): number {
    return Math.min(...this.sides.flat().map(({ length }) => length));
  }

  /** The fewest runs that a model has on a dataset. */
  get runsOfModel(): number {
    return Math.min(...this.sides.flat(2).map(({ length }) => length));
  }

  /** Each pre-trained model is a draw. */
  get samplesOfModels(): Sample[] {
    return this.sides.flatMap((side, at) =>
      side.map((models) => ({
        weight: (-1) ** at / side.length,
        draws: models.map((runs) => ({ name: this.modelOf(runs[0]), runs })),
      })),
    );
  }

  /** The models are given, and each run of one is a draw. */
  get samplesOfRuns(): Sample[] {
    return this.samplesOfModels.flatMap(({ weight, draws }) =>
      draws.map(({ runs }) => ({
        weight: weight / draws.length,
        draws: runs.map((run) => ({ name: run.id, runs: [run] })),
      })),
    );
  }
}
