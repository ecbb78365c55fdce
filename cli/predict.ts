import { statSync } from 'node:fs';
import type { Result } from '../engine/task/values.js';
import { DatasetFile } from '../lib/formats/datasets/dataset-file.js';
import type { Labels, Sentence } from '../lib/formats/datasets/sentence.js';
import { readTexts, readUnlabelled, writeLabels } from '../lib/formats/datasets/unlabelled.js';
import { readBytes } from '../lib/io/bytes.js';
import { decompress } from '../lib/io/decompress.js';
import { UsageError } from '../lib/messages/errors.js';
import { printable } from '../lib/messages/printable.js';
import { HEAD_WEIGHTS_FILE } from '../lib/model/downstream/head-files.js';
import { taskOf } from '../lib/model/downstream/task-config.js';
import { WEIGHTS_FILE } from '../lib/model/folder.js';
import type { RuntimeOptions } from '../lib/model/runtimes/options.js';
import { callWithRuntime } from '../lib/model/runtimes/start.js';
import { tell } from './terminal.js';

/** Bounds memory. The model is loaded again for each so many, which is little beside labelling them. */
const SENTENCES_AT_ONCE = 20_000;

const UNCOUNTED = { drop(): void {}, count(): void {} };

function open(file: string | undefined): DatasetFile {
  if (file === undefined || file === '-') {
    return new DatasetFile('standard input', { content: () => process.stdin, path: () => '-' }, UNCOUNTED);
  }
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory() !== false)
    throw new UsageError(`there is no file ${file}`);
  return new DatasetFile(file, { content: () => decompress(readBytes(file)), path: () => file }, UNCOUNTED);
}

export async function predict(
  { files }: Result,
  file: string | undefined,
  { runtime, device }: RuntimeOptions,
): Promise<void> {
  if (!files[WEIGHTS_FILE] && !files[HEAD_WEIGHTS_FILE])
    throw new UsageError('this stage kept no model to predict with. Give it keep-model: true, and run it again');
  const module = new URL('../lib/model/downstream/predict.js', import.meta.url);
  const answer = async (sentences: Sentence[]): Promise<void> => {
    const asked = sentences.filter(({ words }) => words.length > 0);
    const labels =
      asked.length > 0
        ? await callWithRuntime<Labels[]>(module, 'predictLabels', [files, asked], { runtime, device }, tell)
        : [];
    const answers = new Map(asked.map((sentence, at) => [sentence, writeLabels(sentence, labels[at])]));
    process.stdout.write(printable(sentences.map((sentence) => answers.get(sentence) ?? '\n').join('')));
  };
  const task = files[HEAD_WEIGHTS_FILE] ? undefined : taskOf(files).task;
  const input = open(file);
  const waiting: Sentence[] = [];
  for await (const sentence of task === 'classify' ? readTexts(input) : readUnlabelled(input, task === 'nli')) {
    if (waiting.push(sentence) === SENTENCES_AT_ONCE) await answer(waiting.splice(0));
  }
  if (waiting.length > 0) await answer(waiting);
}
