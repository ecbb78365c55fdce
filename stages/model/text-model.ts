import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import type { Task } from '../../engine/pipeline/stage.js';
import { textColumn } from '../../lib/arrow/columns.js';
import { UsageError } from '../../lib/messages/errors.js';
import { formatCount } from '../../lib/messages/units.js';
import { readConfig } from '../../lib/model/config-file.js';
import type { TextModel, TextSettings } from '../../lib/model/documents/text-model.js';
import { windowOf } from '../../lib/model/encoder.js';
import { CONFIG_FILE, type ModelFiles, openModel, textLengthOf } from '../../lib/model/folder.js';
import type { RuntimeOptions } from '../../lib/model/runtimes/options.js';
import type { Runtime } from '../../lib/model/runtimes/runtime.js';
import { startRuntime } from '../../lib/model/runtimes/start.js';

/** What the stages that run an encoder over documents share. Their tasks reuse a process, and so a loaded model. */

export interface TextModelParams extends TextSettings {
  readonly model: ModelFiles;
  readonly runtimeOptions?: RuntimeOptions;
}

export const textLength = z
  .int()
  .min(3)
  .optional()
  .describe("The most tokens that an encoder reads of a document. The default is the model's own limit.");

export function checkLength(model: ModelFiles, given: number | undefined): void {
  const window = windowOf(readConfig(model[CONFIG_FILE]).config);
  if (given && given > window)
    throw new UsageError(`length is ${formatCount(given)}, and the model reads ${formatCount(window)} tokens at most`);
}

export function lengthFor(model: ModelFiles, given: number | undefined): number {
  checkLength(model, given);
  return given ?? textLengthOf(model);
}

let loaded: { readonly key: string; readonly runtime: Runtime; readonly model: TextModel } | undefined;

async function modelFor(task: Task<TextModelParams>): Promise<TextModel> {
  const { model: files, output, length, precision, runtimeOptions } = task.params;
  const key = JSON.stringify([files, output, length, precision, runtimeOptions]);
  if (loaded?.key === key) return loaded.model;
  await loaded?.runtime[Symbol.asyncDispose]();
  const { TextModel } = await import('../../lib/model/documents/text-model.js');
  const runtime = await startRuntime(runtimeOptions, 'length');
  task.note(`loading the model on ${runtime.description}`);
  loaded = { key, runtime, model: await TextModel.on(runtime, openModel(files), { output, length, precision }) };
  return loaded.model;
}

/** The model's numbers for each document of `part`, end to end. `progress` is the task's, up to that part. */
export async function runTextModel(
  part: RecordBatch,
  task: Task<TextModelParams>,
  progress: { done: number; total: number } = { done: 0, total: part.numRows },
): Promise<Float32Array> {
  let { done } = progress;
  const { values, cut } = await (await modelFor(task)).run(textColumn(part, 'text'), (texts) => {
    task.signal.throwIfAborted();
    done += texts;
    task.progress(done, progress.total);
  });
  task.count('documents', `cut to ${task.params.length} tokens`, cut);
  return values;
}
