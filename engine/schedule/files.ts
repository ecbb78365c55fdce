import { sha256 } from '../../lib/algorithms/hashing.js';
import { commonCrawlUrlOf } from '../../lib/io/services.js';
import { DataError } from '../../lib/messages/errors.js';
import { isUrl, shownPath } from '../../lib/messages/paths.js';
import { publicUrl } from '../../lib/messages/secrets.js';
import { isFile } from '../pipeline/recipes.js';
import type { Fingerprints } from '../store/fingerprints.js';
import type { FileRef, Source } from '../task/values.js';

/** Users' files, wherever they lie, as the values that tasks take. */

/** All that is needed to know a file again. It holds no secret. */
export interface ResolvedFile {
  /** One on the hub names its commit. */
  readonly address: string;
  readonly size?: number;
  readonly sha256?: string;
  /** An ETag, git's hash, or a digest of what a web server said. */
  readonly version?: string;
}

/** An MD5, which may be that of an upload's parts, or git's hash. A few servers give every object an ETag of zeros. */
const CONTENT_VERSION = /^(?!0+\b)([\da-f]{32}(-\d+)?|[\da-f]{40})$/;

/** A remote file that is known by its address, or by the hash that ends its URL. */
export function remoteSource(url: string, headers: Record<string, string> = {}): Source {
  if (!isUrl(url)) return { location: url, identity: sha256(commonCrawlUrlOf(url) ?? url) };
  const [, address, hash] = /^(.*?)(?:#sha256=([\da-f]{64}))?$/is.exec(url) as RegExpExecArray;
  const expectedSha256 = hash?.toLowerCase();
  const location = publicUrl(address);
  const source = { location, identity: expectedSha256 ?? sha256(location), expectedSha256 };
  const hasSecret = location !== address || Object.keys(headers).length > 0;
  return hasSecret ? { ...source, secret: { url: address, headers } } : source;
}

/** A file in a bucket or on the hub. Where its hash is known, it has the keys of a local copy. */
export function listedSource({ address: location, size, sha256: hash, version = '' }: ResolvedFile): Source {
  if (commonCrawlUrlOf(location)) return remoteSource(location);
  const identity =
    hash ?? sha256(CONTENT_VERSION.test(version) ? `${version} ${size}` : `${version} ${size} ${location}`);
  return { location, identity, expectedSha256: hash, size, listedVersion: version };
}

export async function localSource(location: string, fingerprints: Fingerprints): Promise<Source> {
  const { sha256: identity, size, stamp } = await fingerprints.of(location);
  return { location, identity, size, stamp };
}

export function resolvedFileOf({
  location,
  size,
  stamp,
  identity,
  expectedSha256,
  version,
  listedVersion,
}: Source): ResolvedFile {
  return { address: location, size, sha256: stamp ? identity : expectedSha256, version: listedVersion ?? version };
}

export function fileOf({ location: path, size = 0, identity, stamp }: Source): FileRef {
  return { path, name: shownPath(path), size, sha256: identity, stamp };
}

export async function localFile(path: string, fingerprints: Fingerprints): Promise<FileRef> {
  if (!isFile(path)) throw new DataError(`there is no file ${shownPath(path)}`);
  return fileOf(await localSource(path, fingerprints));
}
