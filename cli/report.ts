import { basename, extname, join } from 'node:path';
import { openPipeline, openRuns, openStore, type PipelineOptions } from '../api/open.js';
import { lostMessage, stagesNamed, withAdvice } from '../api/results.js';
import { type PipelineStatus, type StageOutline, statusOfPipeline, statusOfRun } from '../api/status.js';
import { LAST, lostStages } from '../engine/lineage/runs.js';
import { localPath } from '../engine/store/ownership/locations.js';
import type { Store } from '../engine/store/store.js';
import { DataError } from '../lib/messages/errors.js';
import { reportOn } from '../report/page.js';
import { saveReport } from '../report/save.js';
import { print, tell } from './terminal.js';

interface Subject {
  readonly status: PipelineStatus;
  /** All the stages, of which `status` may show only some. */
  readonly nodes: readonly StageOutline[];
}

function earlierRun(store: Store, file: string, names: string[], at: string, { set, trial }: PipelineOptions): Subject {
  const run = openRuns(store, file, set, names).select(at, set, trial);
  const lost = lostStages(store, run);
  if (lost.length > 0 && lost.length === run.stages.length) throw new DataError(lostMessage(run, lost));
  if (lost.length > 0) tell(`warning: ${lostMessage(run, lost)}`);
  const whole = statusOfRun(store, run, run.stages);
  const status =
    names.length > 0
      ? statusOfRun(
          store,
          run,
          names.flatMap((name) => stagesNamed(run, name)),
        )
      : whole;
  return { status, nodes: whole.stages.map(({ node }) => node) };
}

async function today(store: Store, file: string, names: string[], options: PipelineOptions): Promise<Subject> {
  try {
    const pipeline = await openPipeline(file, options);
    const status = await statusOfPipeline(pipeline, { store, targets: pipeline.select(names) });
    return { status, nodes: [...pipeline.nodes.values()] };
  } catch (error) {
    const advice = 'Add --at last for a report on the stages as they last finished.';
    throw withAdvice(error, advice, () => openRuns(store, file, options.set).select(LAST, options.set, options.trial));
  }
}

export async function report(
  file: string,
  names: string[],
  options: PipelineOptions & { out?: string },
): Promise<void> {
  const { at, trial, out } = options;
  const store = await openStore(options, file);
  const name = [basename(file, extname(file)), trial && 'trial', at].filter(Boolean).join('-');
  const path = out ? localPath(out, '--out') : join(store.root, 'reports', `${name}.html`);
  const { status, nodes } =
    at === undefined ? await today(store, file, names, options) : earlierRun(store, file, names, at, options);
  const made = await reportOn(name, status, nodes);
  if (!out) store.create();
  store.removeTemporaries();
  saveReport(path, made, (message) => tell(`warning: ${message}`));
  print(path);
}
