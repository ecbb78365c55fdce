import { existsSync } from 'node:fs';
import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { path } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { FileRef } from '../../engine/task/values.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { CONFIG_FILE, WEIGHTS_FILE, writeModel } from '../../lib/model/folder.js';
import { findPublishedFiles, openPublished, type PublishedFiles } from '../../lib/model/published.js';
import { trainingLog } from '../../schemas/training.js';
import { findHubFiles, hubName, hubRevision, inFolder, probe } from './hub-files.js';

const params = z
  .strictObject({
    path: path().optional().describe('A Hugging Face model folder, with safetensors and tokenizer.json.'),
    hub: hubName('almanach/camembert-base').describe('A model on the Hugging Face hub.'),
    revision: hubRevision(),
  })
  .refine(({ path, hub }) => (path === undefined) !== (hub === undefined), 'give either "path" or "hub"');

type Files = PublishedFiles<FileRef>;

async function convert(_: unknown, task: Task<Files>): Promise<RecordBatch> {
  await writeModel((name) => task.file(name), await openPublished(task.params));
  return batchFromRows(trainingLog, []);
}

export default defineStage({
  name: 'pretrained',
  version: 1,
  summary: 'Takes a published CamemBERT, RoBERTa or XLM-RoBERTa, for use wherever a trained model goes.',
  params,
  output: 'model',
  phases: { probe, convert },
  check({ path }) {
    if (path && !existsSync(path)) throw new UsageError(`there is no folder ${shownPath(path)}`);
  },
  async flow(flow) {
    const { path, hub = '', revision } = flow.params;
    const found = path
      ? findPublishedFiles(shownPath(path), (name) => inFolder(flow, path, name))
      : findHubFiles(flow, { hub, revision, first: CONFIG_FILE, optional: WEIGHTS_FILE, pick: findPublishedFiles });
    const { shards, files } = await flow.gather(convert, [], await found);
    return { shards, files };
  },
});
