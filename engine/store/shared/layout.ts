import { basename } from 'node:path';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { parseIfWhole } from '../../../lib/io/optional-files.js';
import { withChecksum } from '../documents.js';
import type { Store, Stored } from '../store.js';

/** The names of the files in a shared cache. All lie in one folder, whose name gives the format. */

export const CACHE_FOLDER = 'affinage-1';

/** The first run that publishes writes this file, so that a mistyped or unmounted cache can be told from a sound one. */
export const NOTICE = {
  name: 'README.txt',
  text: 'This is a shared cache of affinage. Clean it with "affinage gc --remote ... --older-than 30d".\n',
} as const;

/** `tasks` has a record for each task's key, and `stages` a manifest for each stage's key. The others are by hash. */
export const AREAS = ['stages', 'tasks', 'lists', 'objects'] as const;
export type Area = (typeof AREAS)[number];

const OWN_NAME = /^(?:stages|tasks|lists|objects)\/[\da-f]{2}\/[\da-f]{64}(?:\.json|\.parquet|\.arrow)?$/;
/** What a killed upload leaves in a cache that is a folder. */
const PARTIAL_NAME = /^(?:stages|tasks|lists|objects)\/[\da-f]{2}\/\.[\da-f]{64}\.[\w.-]+\.partial$/;

export function isOwnName(name: string): boolean {
  return OWN_NAME.test(name) || PARTIAL_NAME.test(name);
}

export function documentName(area: Exclude<Area, 'objects'>, id: string): string {
  return `${area}/${id.slice(0, 2)}/${id}.json`;
}

export function objectName(store: Store, item: Stored): string {
  return store.objectPath(item).slice(store.root.length + 1);
}

/** The key or hash in a name. */
export function idIn(name: string): string {
  return basename(name).slice(0, 64);
}

/** A file that is named by a key holds that key and a checksum, so that neither damage nor a wrong name goes unseen. */
export function keyedText(key: string, value: unknown): string {
  return withChecksum({ key, value });
}

/** Returns undefined if the text is damaged. */
export function keyedValue(key: string, text: string): unknown {
  const { checksum, ...entry } = parseIfWhole<{ checksum?: string; key?: string; value?: unknown } | null>(text) ?? {};
  return entry.key === key && checksum === sha256(JSON.stringify(entry)) ? entry.value : undefined;
}
