import { sha256 } from '../../lib/algorithms/hashing.js';
import { DataError } from '../../lib/messages/errors.js';
import { isUrl, shownPath } from '../../lib/messages/paths.js';
import { publicUrl } from '../../lib/messages/secrets.js';
import { isFile } from '../pipeline/recipes.js';
import type { Fingerprints } from '../store/fingerprints.js';
import type { FileRef, Source } from '../task/values.js';

/** Users' files and URLs as the values that tasks take. */

export function remoteSource(url: string, headers: Record<string, string> = {}): Source {
  const [, address, hash] = /^(.*?)(?:#sha256=([\da-f]{64}))?$/is.exec(url) as RegExpExecArray;
  const expectedSha256 = hash?.toLowerCase();
  const location = publicUrl(address);
  const source = { location, identity: expectedSha256 ?? sha256(location), expectedSha256 };
  const hasSecret = location !== address || Object.keys(headers).length > 0;
  return hasSecret ? { ...source, secret: { url: address, headers } } : source;
}

export async function sourceAt(location: string, fingerprints: Fingerprints): Promise<Source> {
  if (isUrl(location)) return remoteSource(location);
  const { sha256: identity, size, stamp } = await fingerprints.of(location);
  return { location, identity, size, stamp };
}

export async function localFile(path: string, fingerprints: Fingerprints): Promise<FileRef> {
  if (!isFile(path)) throw new DataError(`there is no file ${shownPath(path)}`);
  const { sha256: hash, size, stamp } = await fingerprints.of(path);
  return { path, name: shownPath(path), size, sha256: hash, stamp };
}
