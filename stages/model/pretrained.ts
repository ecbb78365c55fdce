import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { path } from '../../engine/pipeline/params.js';
import { defineStage, type Flow, type Task } from '../../engine/pipeline/stage.js';
import type { FileRef } from '../../engine/task/values.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import {
  COMMIT,
  findOnHub,
  HUB_NAME,
  type HubFile,
  hubFile,
  hubHeaders,
  isHubOffline,
  snapshotFolder,
  urlOf,
} from '../../lib/io/hub.js';
import { UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { CONFIG_FILE, WEIGHTS_FILE, writeModel } from '../../lib/model/folder.js';
import { findPublishedFiles, MissingFile, openPublished, type PublishedFiles } from '../../lib/model/published.js';
import { trainingLog } from '../../schemas/training.js';

const params = z
  .strictObject({
    path: path().optional().describe('A Hugging Face model folder, with safetensors and tokenizer.json.'),
    hub: z
      .string()
      .regex(HUB_NAME, 'expected a name such as almanach/camembert-base')
      .optional()
      .describe('A model on the Hugging Face hub.'),
    revision: z
      .string()
      .min(1)
      .default('main')
      .describe('For `hub`: a branch, tag or commit. A branch is downloaded once, and not followed.'),
  })
  .refine(({ path, hub }) => (path === undefined) !== (hub === undefined), 'give either "path" or "hub"');

type Params = z.infer<typeof params>;
type Files = PublishedFiles<FileRef>;
type Found = Awaited<ReturnType<typeof findOnHub>>;

async function convert(_: unknown, task: Task<Files>): Promise<RecordBatch> {
  await writeModel((name) => task.file(name), await openPublished(task.params));
  return batchFromRows(trainingLog, []);
}

async function probe(_: unknown, task: Task<HubFile>): Promise<void> {
  task.summarise(!isHubOffline() && (await findOnHub(task.params, task.signal)));
}

/** Each `attempt` is a task of its own, so that an earlier answer is not taken from the cache. */
async function ask(
  flow: Flow<Params>,
  file: HubFile,
  isCurrent: (found: Found) => boolean,
  attempt?: number,
): Promise<Found> {
  return (await flow.gather(probe, [], file, { isCurrent, keyParams: { url: urlOf(file), attempt } })).summaries[0];
}

async function inFolder(flow: Flow<Params>, folder: string, name: string): Promise<FileRef | undefined> {
  return existsSync(join(folder, name)) ? flow.file(join(folder, name)) : undefined;
}

async function inStore(flow: Flow<Params>, file: HubFile): Promise<FileRef | undefined> {
  return flow.hasDownloaded(urlOf(file)) ? flow.file(urlOf(file), hubHeaders()) : undefined;
}

async function onHub(flow: Flow<Params>, file: HubFile): Promise<FileRef | undefined> {
  if (isHubOffline()) return inStore(flow, file);
  // A sharded model lacks the single file for good. Any other absence is a failure, so it is asked about again.
  const found = await ask(flow, file, (answer) => answer !== false || file.path === WEIGHTS_FILE);
  return found ? flow.file(urlOf(file), hubHeaders()) : undefined;
}

/** All the files of a model, or nothing if `find` lacks any. */
async function ifWhole(find: (name: string) => Promise<FileRef | undefined>): Promise<Files | undefined> {
  try {
    return await findPublishedFiles('', find);
  } catch (error) {
    if (error instanceof MissingFile) return undefined;
    throw error;
  }
}

/** The files of one commit. Hugging Face's cache gives them if it has them all, and otherwise the hub names the commit. */
async function findHubFiles(flow: Flow<Params>): Promise<Files> {
  const { hub = '', revision } = flow.params;
  const source = `${hub} at ${revision}${isHubOffline() ? ', in the cache since HF_HUB_OFFLINE is set,' : ''}`;
  const inSnapshot = async (at: string, name: string): Promise<FileRef | undefined> =>
    inFolder(flow, await snapshotFolder(hub, at), name);
  const atCommit = (commit: string): Promise<Files> =>
    findPublishedFiles(
      source,
      async (name) => (await inSnapshot(commit, name)) ?? onHub(flow, hubFile(hub, commit, name)),
    );
  const config = hubFile(hub, revision, CONFIG_FILE);

  if (COMMIT.test(revision)) return atCommit(revision);
  const cached = await ifWhole((name) => inSnapshot(revision, name));
  if (cached) return cached;
  let commit = await ask(flow, config, (found) => found !== false);
  if (commit === true) {
    // The stored answer names no commit. A whole download stands, but a part of one may be older than the rest.
    const downloaded = await ifWhole((name) => inStore(flow, hubFile(hub, revision, name)));
    if (downloaded) return downloaded;
    commit = await ask(flow, config, (found) => typeof found === 'string', 2);
  }
  if (typeof commit === 'string') return atCommit(commit);
  return findPublishedFiles(source, (name) =>
    isHubOffline() ? inSnapshot(revision, name) : onHub(flow, hubFile(hub, revision, name)),
  );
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
    const { path } = flow.params;
    const found = path ? findPublishedFiles(shownPath(path), (name) => inFolder(flow, path, name)) : findHubFiles(flow);
    const { shards, files } = await flow.gather(convert, [], await found);
    return { shards, files };
  },
});
