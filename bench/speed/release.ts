import { join } from 'node:path';
import { built, RELEASES } from '../../tests/release/releases.js';
import type { Row, Run } from './harness.js';
import { TimedPipeline } from './pipelines.js';

/** Rows whose peer is the first release of affinage, built from this repository's history. */

const [FIRST] = RELEASES;

export function firstRelease(): string {
  return join(built(FIRST), 'dist/cli/main.js');
}

/** Both sides run `timed` of the same pipeline, after `prepared`, each in a store of its own. */
export function againstFirstRelease(
  stages: object,
  { prepared, timed }: { prepared: string; timed: string },
  workOf: (pipeline: TimedPipeline, rows: number) => Run['work'],
): Pick<Row, 'peer' | 'ours' | 'theirs'> {
  const [ours, theirs] = [undefined, firstRelease()].map((command, side) => {
    const pipeline = new TimedPipeline(`${timed}-${side}`, stages, false, command).prepare(prepared);
    return (cores: number): Run => {
      const { report, ...usage } = pipeline.time(cores, timed);
      return { ...usage, work: workOf(pipeline, report.rows) };
    };
  });
  return { peer: `affinage at ${FIRST.commit}`, ours, theirs };
}
