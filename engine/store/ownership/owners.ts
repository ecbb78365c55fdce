import { existsSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { z } from 'zod';
import { sha256, sha256OfFile } from '../../../lib/algorithms/hashing.js';
import { isRemote, shownPath } from '../../../lib/messages/paths.js';
import { realPath } from './locations.js';

/** Which pipeline a destination belongs to. */

export const ownerSchema = z.object({
  /** The pipeline's file, relative to the destination, so that the two can be moved or copied together. For a bucket, its name alone. */
  path: z.string(),
  /** The hash of the pipeline's file, which identifies a pipeline that has moved away from its destination. */
  sha256: z.string(),
  /** For a bucket, a hash of the path of each copy of that file that has exported there. Its readers learn no path from it. */
  copies: z.array(z.string()).optional(),
});

export type Owner = z.infer<typeof ownerSchema>;

/** The note's entry for a pipeline as it is today, and the entries of other pipelines. */
export interface Owners {
  readonly self: Owner;
  readonly others: readonly Owner[];
}

function isSameFile(first: Owner, second: Owner): boolean {
  return first.sha256 === second.sha256 && basename(first.path) === basename(second.path);
}

/** An owner that only shared the files with this pipeline counts no more once its file is gone. */
function onDisk(owners: readonly Owner[], pipeline: string, hash: string, folder: string): Owners {
  const self = { path: relative(folder, pipeline), sha256: hash };
  const exists = ({ path }: Owner): boolean => existsSync(resolve(folder, path));
  const isSelf = (owner: Owner): boolean =>
    realPath(resolve(folder, owner.path)) === pipeline || (!exists(owner) && isSameFile(owner, self));
  const others = owners.filter((owner) => !isSelf(owner));
  return { self, others: others.length < owners.length ? others.filter(exists) : others };
}

/** Each member of a team has a copy of the pipeline. A copy joins by its name and content, and may be edited after that. */
function inBucket(owners: readonly Owner[], pipeline: string, hash: string, folder: string): Owners {
  const [file, copy] = [{ path: basename(pipeline), sha256: hash }, sha256(`${folder} ${pipeline}`)];
  const own = owners.filter((owner) => owner.copies?.includes(copy) || isSameFile(owner, file));
  const copies = [...new Set([copy, ...own.flatMap((owner) => owner.copies ?? [])])].sort();
  return { self: { ...file, copies }, others: owners.filter((owner) => !own.includes(owner)) };
}

/** Tells which of the `owners` in a destination's note are the pipeline whose file is at that path. */
export function sortOutOwners(owners: readonly Owner[], pipeline: string, folder: string): Owners {
  const hash = existsSync(pipeline) ? sha256OfFile(pipeline) : '';
  return (isRemote(folder) ? inBucket : onDisk)(owners, realPath(pipeline), hash, realPath(folder));
}

export function shownOwner({ path }: Owner, folder: string): string {
  return isRemote(folder) ? `another pipeline, named ${basename(path)}` : shownPath(resolve(realPath(folder), path));
}
