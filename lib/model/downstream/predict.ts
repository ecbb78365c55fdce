import type { Labels, Sentence } from '../../formats/datasets/sentence.js';
import type { ModelFiles } from '../folder.js';
import type { RuntimeOptions } from '../runtimes/options.js';
import { startRuntime } from '../runtimes/start.js';
import { applyTuned } from './fine-tuning.js';
import { applyHead } from './frozen.js';
import { HEAD_WEIGHTS_FILE } from './head-files.js';

/** Labels sentences with the files of a `fine-tune` or a `train-head` stage. */
export async function predictLabels(
  files: ModelFiles,
  sentences: readonly Sentence[],
  options: RuntimeOptions,
): Promise<Labels[]> {
  await using runtime = await startRuntime(options);
  return await (files[HEAD_WEIGHTS_FILE] ? applyHead : applyTuned)(runtime, files, sentences);
}
