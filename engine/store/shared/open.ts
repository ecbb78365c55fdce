import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { HASTY, locationOf } from '../../../lib/io/locations/index.js';
import { UsageError } from '../../../lib/messages/errors.js';
import { shownPath } from '../../../lib/messages/paths.js';
import { isWithin, realPath, schemeOf } from '../ownership/locations.js';
import type { Store } from '../store.js';
import { SharedCache } from './cache.js';
import { NOTICE } from './layout.js';
import { Remote, type RemoteOptions } from './remote.js';

const BUCKET = /^s3:\/\/[\w.-]+(\/.*)?$/i;

function checkedAddress(written: string, store: Store): string {
  if (BUCKET.test(written)) return written.replace(/\/+$/, '');
  if (written === '' || schemeOf(written)) throw new UsageError('--remote takes s3://bucket/prefix, or a folder');
  const folder = resolve(written);
  if (isWithin(realPath(folder), realPath(store.root)) || existsSync(join(folder, 'store.json')))
    throw new UsageError(`--remote: ${shownPath(folder)} is in a store. A shared cache needs a folder of its own.`);
  return folder;
}

/** A command that `publishes` starts the cache if there is none yet. Any other warns of that. */
export async function openSharedCache(
  store: Store,
  written: string,
  options: RemoteOptions & { readonly publishes: boolean },
): Promise<SharedCache> {
  const address = checkedAddress(written, store);
  if (store.isReadOnly)
    throw new UsageError(`--remote downloads into the store, but ${shownPath(store.root)} is read-only`);
  const remote = new Remote(address, await locationOf(address, HASTY), options);
  if ((await remote.readText(NOTICE.name)) === undefined && remote.isOpen) {
    if (options.publishes && !options.isReadOnly) await remote.writeText(NOTICE.name, NOTICE.text);
    else options.warn(`there is no shared cache at ${address} yet`);
  }
  return new SharedCache(store, remote, options.warn);
}
