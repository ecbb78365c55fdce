import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Flow, Task } from '../../engine/pipeline/stage.js';
import type { FileRef } from '../../engine/task/values.js';
import {
  COMMIT,
  findOnHub,
  HUB_NAME,
  type HubFile,
  hubFile,
  hubHeaders,
  isHubOffline,
  MissingFile,
  snapshotFolder,
  urlOf,
} from '../../lib/io/hub.js';
import type { FindFile as FindPublishedFile } from '../../lib/model/published/files.js';

/** How a flow gets files from the Hugging Face hub, all of one commit. Its stage must list `probe` among its phases. */

type FindFile = FindPublishedFile<FileRef>;
type Found = Awaited<ReturnType<typeof findOnHub>>;

/** Hugging Face's cache, or the store, which holds what an earlier run asked the hub for. */
export type Place = 'cache' | 'store';

export interface HubRequest<Files> {
  readonly hub: string;
  readonly revision: string;
  /** A file that must be there. The hub is asked for it to learn the commit. */
  readonly first: string;
  /** The files that a sound repository may lack, so that their absence is not asked about again. */
  readonly optional: readonly string[];
  /** Gathers the files, and throws a `MissingFile` that names `source` if one is lacking. */
  pick(source: string, find: FindFile): Promise<Files>;
  /** Whether files that were found on this machine are enough. If not, the hub is asked. By default they are. */
  isWhole?(files: Files, place: Place): boolean;
}

export function hubName(example: string): z.ZodOptional<z.ZodString> {
  return z.string().regex(HUB_NAME, `expected a name such as ${example}`).optional();
}

export function hubRevision(): z.ZodDefault<z.ZodString> {
  return z
    .string()
    .min(1)
    .default('main')
    .describe('For `hub`: a branch, tag or commit. A branch is downloaded once, and not followed.');
}

export async function probe(_: unknown, task: Task<HubFile>): Promise<void> {
  task.summarise(!isHubOffline() && (await findOnHub(task.params, task.signal)));
}

/** Each `attempt` is a task of its own, so that an earlier answer is not taken from the cache. */
async function ask(
  flow: Flow<unknown>,
  file: HubFile,
  isCurrent: (found: Found) => boolean,
  attempt?: number,
): Promise<Found> {
  return (await flow.gather(probe, [], file, { isCurrent, keyParams: { url: urlOf(file), attempt } })).summaries[0];
}

async function inFolder(flow: Flow<unknown>, folder: string, name: string): Promise<FileRef | undefined> {
  return existsSync(join(folder, name)) ? flow.file(join(folder, name)) : undefined;
}

async function inStore(flow: Flow<unknown>, file: HubFile): Promise<FileRef | undefined> {
  return flow.hasDownloaded(urlOf(file)) ? flow.file(urlOf(file), hubHeaders()) : undefined;
}

async function onHub(
  flow: Flow<unknown>,
  file: HubFile,
  optional: readonly string[],
  check?: () => Promise<void>,
): Promise<FileRef | undefined> {
  if (isHubOffline()) return inStore(flow, file);
  const found = await ask(flow, file, (answer) => answer !== false || optional.includes(file.path));
  if (!found) return undefined;
  if (!flow.hasDownloaded(urlOf(file))) await check?.();
  return flow.file(urlOf(file), hubHeaders());
}

/** All the files, or nothing if `find` lacks any. */
async function ifWhole<Files>(
  { pick, isWhole }: HubRequest<Files>,
  place: Place,
  find: FindFile,
): Promise<Files | undefined> {
  try {
    const files = await pick('', find);
    return isWhole?.(files, place) === false ? undefined : files;
  } catch (error) {
    if (error instanceof MissingFile) return undefined;
    throw error;
  }
}

async function inSnapshot(
  flow: Flow<unknown>,
  hub: string,
  revision: string,
  name: string,
): Promise<FileRef | undefined> {
  return inFolder(flow, await snapshotFolder(hub, revision), name);
}

/** What a branch or tag stands for. Where the files that tell are already at hand, they come with it. */
async function lookUp<Files>(
  flow: Flow<unknown>,
  request: HubRequest<Files>,
): Promise<{ commit?: string; files?: Files }> {
  const { hub, revision } = request;
  const first = hubFile(hub, revision, request.first);
  const cached = await ifWhole(request, 'cache', (name) => inSnapshot(flow, hub, revision, name));
  if (cached) return { files: cached, commit: COMMIT.exec(basename(await snapshotFolder(hub, revision)))?.[0] };
  let commit = await ask(flow, first, (found) => found !== false);
  if (commit === true) {
    // The stored answer names no commit. A whole download stands, but a part of one may be older than the rest.
    const files = await ifWhole(request, 'store', (name) => inStore(flow, hubFile(hub, revision, name)));
    if (files) return { files };
    commit = await ask(flow, first, (found) => typeof found === 'string', 2);
  }
  return typeof commit === 'string' ? { commit } : {};
}

/** Hugging Face's cache gives the files if it has them all, and otherwise the hub names the commit. */
export async function findHubFiles<Files>(flow: Flow<unknown>, request: HubRequest<Files>): Promise<Files> {
  const { hub, revision, optional, pick } = request;
  const source = `${hub} at ${revision}${isHubOffline() ? ', in the cache since HF_HUB_OFFLINE is set,' : ''}`;
  let atHand: Files | undefined;
  const commit = await flow.pin(`hf://${hub}@${revision}`, async () => {
    if (COMMIT.test(revision)) return revision;
    const found = await lookUp(flow, request);
    atHand = found.files;
    return found.commit;
  });
  if (atHand) return atHand;
  return pick(source, async (name, check) => {
    const fromHub = (at: string): Promise<FileRef | undefined> => onHub(flow, hubFile(hub, at, name), optional, check);
    if (commit) return (await inSnapshot(flow, hub, commit, name)) ?? fromHub(commit);
    return isHubOffline() ? inSnapshot(flow, hub, revision, name) : fromHub(revision);
  });
}
