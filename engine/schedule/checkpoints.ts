import { existsSync, renameSync } from 'node:fs';
import type { Store } from '../store/store.js';
import { checkpointKeyOf, keyOf } from '../task/key.js';
import type { Work } from '../task/spec.js';
import { holdsWork } from '../task/work-folder.js';

/** Parameters that no task of format 1 had, and that no checkpoint depends on. */
const LATER_PARAMS: Readonly<Record<string, object>> = { 'train-head': { 'keep-model': undefined } };

/** A store of format 1 named a work folder by its task's whole key, and had every stage at version 1. */
function format1Folder(store: Store, work: Work): string {
  const params = { ...(work.params as object), runtimeOptions: undefined, ...LATER_PARAMS[work.stage.name] };
  return store.workPath(keyOf({ ...work, params, stage: { ...work.stage, version: 1 }, keyParams: undefined }));
}

export function hasCheckpoint(store: Store, work: Work): boolean {
  const folders = [store.workPath(checkpointKeyOf(work)), format1Folder(store, work)];
  return folders.some(holdsWork);
}

/**
 * Renames a format 1 work folder to today's name. The migration cannot do it, since the old name follows from the whole
 * task, which is known only when it runs.
 */
export function adoptCheckpoint(store: Store, work: Work): void {
  if (work.checkpointParams === undefined) return;
  const [old, folder] = [format1Folder(store, work), store.workPath(checkpointKeyOf(work))];
  if (existsSync(old) && !existsSync(folder)) renameSync(old, folder);
}
