import { groupBy } from '../../../lib/algorithms/collections.js';
import { inputBytes } from '../../task/size.js';
import type { TaskSpec } from '../../task/spec.js';

/** A job should work for minutes, so that queueing does not dominate, and should not take a stage's work for itself. */
const JOB_BYTES = 1_000_000_000;
const MOST_TASKS_IN_JOB = 200;
/** About a WET file, for a download whose size is unknown. */
const UNKNOWN_BYTES = 150_000_000;

/** A model takes a GPU under a minute for a shard, so a job that loads one is given several. */
const SHARDS_FOR_A_MODEL = 8;

/** A task that needs a fresh process is long, and gets a job of its own. */
function weightOf(task: TaskSpec): number {
  if (!task.environment) return inputBytes(task) ?? UNKNOWN_BYTES;
  return task.reusesProcess ? JOB_BYTES / SHARDS_FOR_A_MODEL : JOB_BYTES;
}

/** How many files a job of such tasks may download at once. */
export function downloadsPerJob({ downloadLimit, resources }: TaskSpec): number {
  return Math.min(resources?.cpus ?? 1, downloadLimit?.most ?? 0);
}

/** Groups tasks into lists of jobs. The jobs of a list can share an array: they have one stage's resources, and one host's limit. */
export function jobListsOf<Item extends { task: TaskSpec }>(items: readonly Item[]): Item[][][] {
  const lists: Item[][][] = [];
  for (const group of groupBy(items, ({ task }) => JSON.stringify([task.stage.label, task.downloadLimit])).values()) {
    const jobs: Item[][] = [];
    let bytes = JOB_BYTES;
    for (const item of group) {
      const weight = weightOf(item.task);
      if (bytes + weight > JOB_BYTES || jobs.length === 0) {
        jobs.push([]);
        bytes = 0;
      }
      jobs[jobs.length - 1].push(item);
      bytes += Math.max(weight, JOB_BYTES / MOST_TASKS_IN_JOB);
    }
    lists.push(jobs);
  }
  return lists;
}
