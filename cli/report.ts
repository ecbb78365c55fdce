import { basename, extname, join } from 'node:path';
import { openPipeline, openRuns, openStore, type PipelineOptions } from '../api/open.js';
import { lostMessage, stagesNamed, withAdvice } from '../api/results.js';
import { type PipelineStatus, type StageOutline, statusOfPipeline, statusOfRun } from '../api/status.js';
import { LAST, lookUpRuns, lostStages } from '../engine/lineage/runs.js';
import { figuresOf } from '../engine/store/manifest.js';
import { localPath } from '../engine/store/ownership/locations.js';
import { checkOutsideCache } from '../engine/store/ownership/overlap.js';
import type { Store } from '../engine/store/store.js';
import { sha256 } from '../lib/algorithms/hashing.js';
import { DataError } from '../lib/messages/errors.js';
import { reportOn } from '../report/page.js';
import { saveReport } from '../report/save.js';
import { print, tell } from './terminal.js';

const MOST_SUFFIX_CHARACTERS = 60;

interface Options extends PipelineOptions {
  readonly out?: string;
  /** Whether a stage whose settings are refused is shown as failed, and does not stop the report. */
  readonly keepGoing?: boolean;
}

interface Shown {
  readonly status: PipelineStatus;
  /** All the stages, of which `status` may show only some. */
  readonly nodes: readonly StageOutline[];
}

async function earlierRun(
  store: Store,
  file: string,
  names: string[],
  at: string,
  { set, trial }: PipelineOptions,
): Promise<Shown> {
  const run = openRuns(store, file, set, names).select(at, set, trial);
  await lookUpRuns(store, [run]);
  const lost = lostStages(store, run);
  if (lost.length > 0 && lost.length === run.stages.length) throw new DataError(lostMessage(run, lost));
  if (lost.length > 0) tell(`warning: ${lostMessage(run, lost)}`);
  const whole = statusOfRun(store, run, run.stages);
  await store.fetch(whole.stages.flatMap(({ manifest }) => (manifest ? figuresOf(store, manifest) : [])));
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

async function today(store: Store, file: string, names: string[], options: Options): Promise<Shown> {
  try {
    const pipeline = await openPipeline(file, options);
    const status = await statusOfPipeline(pipeline, {
      store,
      targets: pipeline.select(names),
      keepGoing: options.keepGoing,
    });
    return { status, nodes: [...pipeline.nodes.values()] };
  } catch (error) {
    const advice = 'Add --at last for a report on the stages as they last finished.';
    throw await withAdvice(error, advice, () =>
      openRuns(store, file, options.set).select(LAST, options.set, options.trial),
    );
  }
}

/** A page on some stages has a name of its own, so that it does not replace the page on all of them. */
function suffixFor(stages: readonly string[]): string {
  const joined = [...new Set(stages)].sort().join('+');
  const plain = joined.replace(/[^\w+-]+/g, '_').slice(0, MOST_SUFFIX_CHARACTERS);
  if (joined === '') return '';
  return plain === joined ? `only-${plain}` : `only-${plain}-${sha256(joined).slice(0, 6)}`;
}

export async function report(file: string, names: string[], options: Options): Promise<void> {
  const { at, trial, out } = options;
  const store = await openStore(options, file);
  const name = [basename(file, extname(file)), trial && 'trial', at, suffixFor(names)].filter(Boolean).join('-');
  const path = out ? localPath(out, '--out') : join(store.root, 'reports', `${name}.html`);
  if (out) checkOutsideCache(path, '--out', store);
  const { status, nodes } =
    at === undefined ? await today(store, file, names, options) : await earlierRun(store, file, names, at, options);
  const made = await reportOn({ name, stages: names }, status, nodes);
  if (!out) store.create();
  store.removeTemporaries();
  saveReport(path, made, (message) => tell(`warning: ${message}`));
  print(path);
}
