import type { SharedCache } from '../engine/store/shared/cache.js';
import { isOwnName } from '../engine/store/shared/layout.js';
import { forEachInWaves } from '../lib/algorithms/collections.js';
import type { Chunks } from '../lib/io/byte-reader.js';
import { DataError } from '../lib/messages/errors.js';

const DOWNLOADS_AT_ONCE = 16;

async function discard(chunks: Chunks): Promise<void> {
  for await (const _ of chunks);
}

async function allObjects({ remote }: SharedCache): Promise<string[]> {
  const names: string[] = [];
  for await (const { name } of remote.location.list(remote.folder, { startingWith: 'objects/' }))
    if (isOwnName(name) && !name.endsWith('.partial')) names.push(name);
  return names;
}

/** Hashes the objects that the shared cache has of those named, or all of them. A damaged one is warned of and removed. */
export async function verifyShared(
  cache: SharedCache,
  names?: string[],
): Promise<{ checked: number; damaged: number }> {
  const wanted = names ?? (await allObjects(cache));
  await cache.remote.lookUp(wanted);
  const present = wanted.filter((name) => cache.remote.seen(name));
  let damaged = 0;
  await forEachInWaves(present, DOWNLOADS_AT_ONCE, async (name) => {
    if (!(await cache.readChecked(name, discard))) damaged++;
  });
  if (!cache.remote.isOpen) throw new DataError('the shared cache could not be checked');
  return { checked: present.length, damaged };
}
