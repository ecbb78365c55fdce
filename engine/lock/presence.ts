import { DataError } from '../../lib/messages/errors.js';
import { isOnS3, isRemote, shownPath } from '../../lib/messages/paths.js';
import type { Store } from '../store/store.js';
import { filesIn } from '../task/key.js';
import type { Work } from '../task/spec.js';
import type { FileRef, Source } from '../task/values.js';

/** A locked run takes its files' hashes from the lock, so a file need only be there if something has to read it. */

function isAbsent(file: FileRef | Source, store: Store): boolean {
  // A local file that is there has a stamp.
  return !file.stamp && ('location' in file ? !isRemote(file.location) : !store.holds(file));
}

/** The error for the first of the local files that is not there, if there is one. */
export function absenceOf(files: Iterable<FileRef | Source>, store: Store): DataError | undefined {
  const absent = [...files].find((file) => isAbsent(file, store));
  if (!absent) return undefined;
  const path = shownPath('location' in absent ? absent.location : absent.path);
  const cause = store.shared
    ? 'neither the store nor the shared cache has what was made from it'
    : 'the store does not have what was made from it. If a shared cache has, name it with --remote';
  return new DataError(`the locked file ${path} is not there, and ${cause}`);
}

/** Throws unless a task's files are there as they were locked. Local ones have been hashed, and a commit never changes. */
export async function checkPresence({ params, input }: Work, store: Store): Promise<void> {
  const sources = 'source' in input ? [input.source] : [];
  const absence = absenceOf([...sources, ...[...filesIn(params)].filter((file) => 'path' in file)], store);
  if (absence) throw absence;
  for (const { location, listedVersion } of sources) {
    if (listedVersion === undefined || !isOnS3(location)) continue;
    const { locationOf } = await import('../../lib/io/locations/index.js');
    const entry = await (await locationOf(location)).stat(location);
    if (entry?.version !== listedVersion)
      throw new DataError(`${location} has ${entry ? 'changed' : 'gone'} since it was locked`);
  }
}
