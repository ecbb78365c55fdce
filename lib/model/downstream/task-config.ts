import { z } from 'zod';
import { TASKS, type TaskName } from '../../metrics/metrics.js';
import { labelFields } from '../classifier-config.js';
import { readJson } from '../config-file.js';
import { CONFIG_FILE, type ModelFiles } from '../folder.js';

/** What a fine-tuned model adds to config.json: transformers' tables of labels, and the task that they are for. */

const VERSION = 1;

const schema = z.object({
  affinage: z.object({ version: z.literal(VERSION), task: z.enum(TASKS) }),
  id2label: z.record(z.string(), z.string()),
});

export function taskFields(task: TaskName, labels: readonly string[]): object {
  return { affinage: { version: VERSION, task }, ...labelFields(labels) };
}

export function taskOf(files: ModelFiles): { task: TaskName; labels: string[] } {
  const { affinage, id2label } = readJson(files[CONFIG_FILE], schema);
  return { task: affinage.task, labels: Object.values(id2label) };
}
