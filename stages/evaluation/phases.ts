import { writeFileSync } from 'node:fs';
import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../engine/pipeline/stage.js';
import { withoutColumns } from '../../lib/arrow/batches.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import { writeConllu } from '../../lib/formats/datasets/conllu.js';
import { type DatasetRow, NO_HEAD } from '../../lib/formats/datasets/sentence.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { plural } from '../../lib/messages/units.js';
import { Baseline } from '../../lib/metrics/baselines.js';
import { DECIDING_METRIC, TASKS, type TaskName } from '../../lib/metrics/metrics.js';
import { inSplit, predictionsToBatch } from '../../lib/metrics/predictions.js';
import { scoresBySplit } from '../../lib/metrics/runs.js';
import { Divergence } from '../../lib/model/divergence.js';
import type { Epoch } from '../../lib/model/downstream/history.js';
import type { Hyperparameters, TrainedModel, TrainingResult } from '../../lib/model/downstream/trainer.js';
import type { RuntimeOptions } from '../../lib/model/runtimes/options.js';
import type { Runtime } from '../../lib/model/runtimes/runtime.js';
import { startRuntime } from '../../lib/model/runtimes/start.js';

/** What `fine-tune` and `train-head` do before their runs, and at the end of each. */

export type RunParams = Hyperparameters & { readonly 'keep-model': boolean; readonly runtimeOptions?: RuntimeOptions };

export type RunSummary = Epoch & { readonly epochs: readonly Epoch[] };

export type Diverged = { readonly divergence: string };

const NEEDS = {
  upos: { column: 'upos', formats: 'conllu' },
  parse: { column: 'heads', formats: 'conllu' },
  ner: { column: 'entities', formats: 'bio or spans' },
  nli: { column: 'hypothesis', formats: 'nli' },
  classify: { column: 'text', formats: 'labels' },
} as const;

function checkLabels(sentence: DatasetRow, task: TaskName): void {
  const { column, formats } = NEEDS[task];
  if (!sentence[column]) {
    const suited = TASKS.filter((other) => sentence[NEEDS[other].column]).join(' or ');
    throw new UsageError(`the task ${task} needs a dataset whose format is ${formats}. This one suits task: ${suited}`);
  }
  const isBare = task === 'parse' ? sentence.heads?.[0] === NO_HEAD : sentence.upos?.every((tag) => tag === '_');
  if (isBare) throw new DataError(`sentence "${sentence.id}" of the ${sentence.split} split has no ${column}`);
}

function warnOfUnseenClasses(scored: readonly DatasetRow[], learnt: ReadonlySet<string | undefined>, task: Task): void {
  const unseen = scored.filter(({ label }) => !learnt.has(label));
  if (unseen.length === 0) return;
  const names = [...new Set(unseen.map(({ label }) => label))].join(', ').slice(0, 200);
  task.warn(
    `the train split lacks the class of ${plural(unseen.length, 'text')}, on which the model must err: ${names}`,
  );
}

/** Checks that the dataset suits the task, before any run starts, and scores the trivial baseline on it. */
export function survey(batches: Iterable<RecordBatch>, task: Task<{ task: TaskName }>): void {
  const baseline = new Baseline();
  const gold: DatasetRow[] = [];
  const splits = new Set<string>();
  const classes = new Set<string | undefined>();
  for (const batch of batches) {
    for (const sentence of rowsOf<DatasetRow>(withoutColumns(batch, 'vectors'))) {
      checkLabels(sentence, task.params.task);
      splits.add(sentence.split);
      if (sentence.split === 'train') {
        baseline.learn(sentence);
        classes.add(sentence.label);
      } else gold.push(sentence);
    }
  }
  if (!splits.has('train')) throw new UsageError('the dataset has no train split to learn from');
  if (!splits.has('dev')) {
    const way = 'To hold some of one file out, give it as "files", with shares: { train: 0.9, dev: 0.1 }';
    throw new UsageError(`the dataset has no dev split to choose the best epoch on. ${way}`);
  }
  if (task.params.task === 'classify') warnOfUnseenClasses(gold, classes, task);
  task.summarise(scoresBySplit({ gold, predicted: gold.map((sentence) => baseline.predict(sentence)) }));
}

/** A run that diverges is a finished task with no predictions, so that a search can go on without it. */
export async function runCell(
  task: Task<RunParams>,
  train: (runtime: Runtime) => Promise<TrainedModel>,
): Promise<RecordBatch | undefined> {
  await using runtime = await startRuntime(task.params.runtimeOptions, 'max-tokens');
  try {
    const trained = await train(runtime);
    if (task.params['keep-model']) await trained.save((name) => task.file(name));
    return endRun(trained, task);
  } catch (error) {
    if (!(error instanceof Divergence)) throw error;
    const { batch, 'learning-rate': rate } = task.params;
    task.warn(`learning-rate ${rate} with batch ${batch} diverged, so the search left it out`);
    task.summarise({ divergence: error.message } satisfies Diverged);
    return undefined;
  }
}

function endRun(result: TrainingResult, task: Task<RunParams>): RecordBatch {
  const { best, epochs } = result;
  const { seed, batch, 'learning-rate': rate } = task.params;
  for (const split of ['dev', 'test']) {
    const { gold, predicted } = inSplit(result, split);
    if (!gold[0]?.conllu) continue;
    writeFileSync(
      task.file(`${split}.conllu`),
      gold.map((sentence, at) => writeConllu(sentence, predicted[at])).join(''),
    );
  }
  const score = `dev ${DECIDING_METRIC[task.params.task]} ${best.dev.toFixed(2)} at epoch ${best.epoch}`;
  task.note(`rate ${rate}, batch ${batch}, seed ${seed}: ${score}`);
  task.summarise({ ...best, epochs } satisfies RunSummary);
  return predictionsToBatch(result, seed);
}
