import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { UsageError } from '../../../lib/messages/errors.js';
import { isRemote } from '../../../lib/messages/paths.js';
import { errorCode } from '../../../lib/messages/system-errors.js';

/** Where a path really leads. */

const SCHEME = /^([a-z][a-z\d+.-]+):\//i;
/** Linux gives up on a chain of links at this length. */
const MOST_LINKS = 40;

/** The `s3` of `s3://bucket/key`. Taken for a path, that would be a local folder named `s3:`. */
export function schemeOf(location: string): string | undefined {
  return SCHEME.exec(location)?.[1];
}

/** The absolute path that an option of the command names. */
export function localPath(location: string, option: string): string {
  const scheme = schemeOf(location);
  if (scheme) throw new UsageError(`${option}: the scheme ${scheme}:// is not supported. Name a local path.`);
  return resolve(location);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** An absolute path with its links followed, even where its end, or a link's target, does not exist yet. A remote address stays as it is. */
export function realPath(path: string, linksLeft = MOST_LINKS): string {
  if (isRemote(path)) return path;
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!errorCode(error) || dirname(path) === path) throw error;
  }
  const folder = realPath(dirname(path), linksLeft);
  const entry = join(folder, basename(path));
  const target = linksLeft > 0 ? linkTarget(entry) : undefined;
  return target === undefined ? entry : realPath(resolve(folder, target), linksLeft - 1);
}

/** Whether `path` is `folder` or lies below it. Both are real paths. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
