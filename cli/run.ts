import { openPipeline, openStore, type PipelineOptions, selection } from '../api/open.js';
import type { Executor } from '../engine/executors/executor.js';
import { LocalExecutor } from '../engine/executors/local.js';
import { Run } from '../engine/schedule/run.js';
import { checkOutsideCache } from '../engine/store/ownership/overlap.js';
import type { Store } from '../engine/store/store.js';
import { Progress } from './progress.js';
import { jsonOf, summaryOf, unchangedNotes, warningsOf } from './summary.js';
import type { Board } from './tensorboard/board.js';
import { print, tell } from './terminal.js';

const INTERRUPTED = 130;

export interface SelectionOptions extends PipelineOptions {
  readonly force?: boolean;
  readonly below?: boolean;
  readonly json?: boolean;
}

interface Options extends SelectionOptions {
  readonly executor: 'local' | 'slurm';
  readonly workers?: number;
  readonly processes?: number;
  readonly memory?: number;
  readonly disk?: number;
  readonly keepGoing?: boolean;
  readonly report?: boolean;
  readonly overwrite?: boolean;
  readonly tensorboard?: string;
}

async function executorFor({ executor, workers, processes, memory }: Options, store: Store): Promise<Executor> {
  if (executor === 'slurm')
    return new (await import('../engine/executors/slurm/executor.js')).SlurmExecutor(store, workers);
  return new LocalExecutor(workers, processes, memory);
}

async function boardFor({ tensorboard }: Options, store: Store, progress: Progress): Promise<Board | undefined> {
  if (tensorboard === undefined) return undefined;
  if (tensorboard) checkOutsideCache(tensorboard, '--tensorboard', store);
  const { Board } = await import('./tensorboard/board.js');
  return new Board(tensorboard, (stage, message) => progress.hear({ type: 'note', stage, message }));
}

export async function run(file: string, names: string[], options: Options): Promise<void> {
  const pipeline = await openPipeline(file, options);
  const store = await openStore({ ...options, publishes: true }, file);
  const chosen = selection(pipeline, names, options);
  const progress = new Progress();
  const board = await boardFor(options, store, progress);
  const executor = await executorFor(options, store);
  const run: Run = new Run(pipeline, {
    ...chosen,
    store,
    executor,
    keepGoing: options.keepGoing,
    overwrite: options.overwrite,
    disk: options.disk,
    onEvent(event) {
      progress.hear(event);
      board?.hear(event, run);
    },
  });

  let interruption: Promise<never> | undefined;
  const interrupt = async (saveWork: boolean): Promise<never> => {
    await run.stop(saveWork);
    progress.close();
    tell('Interrupted. Finished tasks are kept, and the next run goes on from them.');
    process.exit(INTERRUPTED);
  };
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      interruption = interrupt(signal === 'SIGTERM');
    });
  }
  const failures = await run.finish().finally(() => progress.close());
  await interruption;
  board?.close();

  const finished = [...run.stages.values()].filter((stage) => stage.manifest);
  for (const warning of finished.flatMap(warningsOf)) tell(warning);
  for (const note of unchangedNotes(finished, pipeline)) tell(note);
  for (const note of run.notes) tell(`note: ${note}`);
  if (options.json) process.stdout.write(`${jsonOf(finished, options.trial)}\n`);
  else if (finished.length > 0) print(summaryOf(finished, store));
  const errors = [...failures];
  if (options.report && (options.keepGoing || errors.length === 0))
    await (await import('./report.js')).report(file, names, options).catch((error) => errors.push(error));
  if (errors.length > 0) throw new AggregateError(errors);
}
