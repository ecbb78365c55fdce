import { forEachInWaves } from '../../lib/algorithms/collections.js';
import { DataError } from '../../lib/messages/errors.js';
import { isOnS3, isRemote, shownPath } from '../../lib/messages/paths.js';
import type { ResolvedFiles } from '../schedule/definition.js';
import type { Store } from '../store/store.js';
import type { Source } from '../task/values.js';

/** A locked run takes its files' hashes from the lock, so a file need only be there if its stage has to run. */

const REQUESTS_AT_ONCE = 64;

/** The first of the local files that is not there. One that is there has a stamp. */
export function absentFile(files: ResolvedFiles, store: Store): string | undefined {
  for (const file of [...files.values()].flat()) {
    if (file.stamp) continue;
    if ('location' in file ? !isRemote(file.location) : !store.holds(file))
      return 'location' in file ? file.location : file.path;
  }
  return undefined;
}

async function checkInBucket({ location, listedVersion }: Source): Promise<void> {
  const { locationOf } = await import('../../lib/io/locations/index.js');
  const entry = await (await locationOf(location)).stat(location);
  if (entry?.version !== listedVersion)
    throw new DataError(`${location} has ${entry ? 'changed' : 'gone'} since it was locked`);
}

/** Throws unless each file is there as it was locked. A local one has been checked already, and a commit never changes. */
export async function checkPresence(files: ResolvedFiles, store: Store): Promise<void> {
  const absent = absentFile(files, store);
  if (absent !== undefined) {
    const places = store.shared ? 'neither the store nor the shared cache has' : 'the store does not have';
    throw new DataError(`the locked file ${shownPath(absent)} is not there, and ${places} what was made from it`);
  }
  const sources = [...files.values()].flat().filter((file) => 'location' in file);
  const inBuckets = sources.filter(({ location, listedVersion }) => listedVersion && isOnS3(location));
  await forEachInWaves(inBuckets, REQUESTS_AT_ONCE, checkInBucket);
}
