import { lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../../lib/messages/errors.js';
import { shownPath } from '../../../lib/messages/paths.js';
import { errorCode } from '../../../lib/messages/system-errors.js';

/** What affinage wrote in a store. Anything under another name is a user's, and is never read, replaced or removed. */

const FAN_OUT = /^[\da-f]{2}$/;
const HASH = /^[\da-f]{64}$/;
const HASHED_JSON = /^[\da-f]{64}\.json$/;
const RUN = /^[\da-f]{16}$/;

/** For each area of the store, the names that affinage gives at each depth. */
const OWN_NAMES = {
  objects: [FAN_OUT, /^[\da-f]{64}(\.parquet|\.arrow)?$/],
  tasks: [FAN_OUT, HASHED_JSON],
  manifests: [FAN_OUT, HASHED_JSON],
  lists: [FAN_OUT, HASHED_JSON],
  index: [FAN_OUT, HASHED_JSON],
  costly: [HASH],
  log: [RUN],
  folders: [RUN],
  work: [/^[\da-f]{64}(\.journal)?$/],
  runs: [RUN],
  claims: [/^[\da-f]{64}(\.\d+)?$/],
  tmp: [RUN],
  slurm: [/^affinage-[\da-f]{12}$/],
} as const;

export type Area = keyof typeof OWN_NAMES;

/** All that affinage puts at the top of a store. */
export const STORE_ENTRIES: readonly string[] = [
  ...Object.keys(OWN_NAMES),
  'reports',
  'store.json',
  'fingerprints.log',
];

/** What lies in the folders that are made for one run or one job array. */
const OWN_CONTENTS = {
  tmp: /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/,
  slurm: /^(\d+\.(tasks|report|log)|keys\.json|job\.sh)$/,
} as const;

/** What a folder may hold before it becomes a store: notes about the folder, and what a plan of format 1 left. */
const HARMLESS = /^(\..*|README\.md|lost\+found|fingerprints\.log|store\.json)$/;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return [];
    throw error;
  }
}

export function pathsMatching(folder: string, name: RegExp): string[] {
  return namesIn(folder).flatMap((entry) => (name.test(entry) ? `${folder}/${entry}` : []));
}

export function* ownPaths(root: string, area: Area): Generator<string> {
  const [outer, inner]: readonly RegExp[] = OWN_NAMES[area];
  for (const path of pathsMatching(join(root, area), outer)) yield* inner ? pathsMatching(path, inner) : [path];
}

export function ownContents(folder: string, area: keyof typeof OWN_CONTENTS): string[] {
  return pathsMatching(folder, OWN_CONTENTS[area]);
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) throw error;
  }
}

/** Removes what a run or a job array wrote in its folder, and then the folder, unless it holds something else. */
export function removeOwnFolder(folder: string, area: keyof typeof OWN_CONTENTS): void {
  for (const path of ownContents(folder, area)) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  removeIfEmpty(folder);
}

/** Refuses to make a store of a folder that is in use for something else. */
export function checkVacant(root: string): void {
  if (lstatSync(root, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(`${shownPath(root)} is a file. Name a folder with --artifacts.`);
  const names = namesIn(root);
  const other = names.find((name) => !HARMLESS.test(name));
  // A command beside this one may have made the store since we looked.
  if (other === undefined || names.includes('store.json')) return;
  const advice = repairAdvice(root) ?? 'Name a new or empty folder with --artifacts.';
  throw new UsageError(`${shownPath(root)} is not a store: it holds ${other}, and no store.json. ${advice}`);
}

/** What to do about a store.json that is lost or damaged, if the folder holds affinage's objects. */
export function repairAdvice(root: string): string | undefined {
  if (ownPaths(root, 'objects').next().done) return undefined;
  const format = ownPaths(root, 'manifests').next().done ? 1 : 2;
  return `If this was a store, write {"format": ${format}} in its store.json to open it again.`;
}
