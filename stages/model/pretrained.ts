import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { path } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { FileRef } from '../../engine/task/values.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { below } from '../../lib/io/locations/location.js';
import { UsageError } from '../../lib/messages/errors.js';
import { isRemote, shownPath } from '../../lib/messages/paths.js';
import { publicUrl } from '../../lib/messages/secrets.js';
import { CONFIG_FILE, MODEL_FILES, writeModel } from '../../lib/model/folder.js';
import {
  findPublishedFiles,
  mayHaveSentenceConfig,
  OPTIONAL_FILES,
  type PublishedFiles,
} from '../../lib/model/published/files.js';
import { openPublished } from '../../lib/model/published/model.js';
import { trainingLog } from '../../schemas/training.js';
import { findHubFiles, hubName, hubRevision, type Place, probe } from './hub-files.js';

const params = z
  .strictObject({
    path: path()
      .optional()
      .describe('A Hugging Face model folder: on a disk, in a bucket, at a URL or at `hf://owner/name@revision`.'),
    hub: hubName('almanach/camembert-base').describe('A model on the Hugging Face hub.'),
    revision: hubRevision(),
  })
  .refine(({ path, hub }) => (path === undefined) !== (hub === undefined), 'give either "path" or "hub"');

type Files = PublishedFiles<FileRef>;

/** transformers does not download the files of sentence-transformers, so its cache may lack one that the hub has. */
function isWhole({ config, sentenceConfig }: Files, place: Place): boolean {
  return place === 'store' || sentenceConfig !== undefined || !mayHaveSentenceConfig(config);
}

async function convert(_: unknown, task: Task<Files>): Promise<RecordBatch> {
  const paths = Object.fromEntries(MODEL_FILES.map((name) => [name, task.file(name)]));
  // Converted weights are as large as the model, so they go on the store's disk.
  const scratch = mkdtempSync(`${paths[CONFIG_FILE]}-`);
  try {
    await writeModel((name) => paths[name], await openPublished(task.params, scratch, (message) => task.warn(message)));
  } finally {
    rmSync(scratch, { recursive: true });
  }
  return batchFromRows(trainingLog, []);
}

export default defineStage({
  name: 'pretrained',
  version: 2,
  corrections: { 2: "a classifier's head, and the length that sentence-transformers sets, were left out" },
  summary:
    'Takes a published BERT, RoBERTa, CamemBERT, XLM-RoBERTa or ModernBERT, for use wherever a trained model goes.',
  params,
  output: 'model',
  phases: { probe, convert },
  check({ path }) {
    if (path && !isRemote(path) && !existsSync(path)) throw new UsageError(`there is no folder ${shownPath(path)}`);
  },
  async flow(flow) {
    const { path, hub = '', revision } = flow.params;
    const found = path
      ? findPublishedFiles(publicUrl(shownPath(path)), (name, check) => flow.find(below(path, name), check))
      : findHubFiles(flow, {
          hub,
          revision,
          first: CONFIG_FILE,
          optional: OPTIONAL_FILES,
          pick: findPublishedFiles,
          isWhole,
        });
    const { shards, files } = await flow.gather(convert, [], await found);
    return { shards, files };
  },
});
