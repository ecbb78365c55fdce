import { existsSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { z } from 'zod';
import { sha256OfFile } from '../../../lib/algorithms/hashing.js';
import { isRemote } from '../../../lib/messages/paths.js';
import { realPath } from './locations.js';

/** Which pipeline a destination belongs to. */

export const ownerSchema = z.object({
  /** The pipeline's file, relative to the destination, so that the two can be moved or copied together. For a bucket, relative to the root. */
  path: z.string(),
  /** The hash of the pipeline's file, which identifies a pipeline that has moved away from its destination. */
  sha256: z.string(),
});

export type Owner = z.infer<typeof ownerSchema>;

function baseOf(folder: string): string {
  return isRemote(folder) ? '/' : realPath(folder);
}

export function ownerFor(pipeline: string, folder: string): Owner {
  const sha256 = existsSync(pipeline) ? sha256OfFile(pipeline) : '';
  return { path: relative(baseOf(folder), realPath(pipeline)), sha256 };
}

export function pipelineOf({ path }: Owner, folder: string): string {
  return resolve(baseOf(folder), path);
}

/** The owners other than `self`. One that only shared the files with it counts no more once its file is gone, except in a bucket, where it may be on another machine. */
export function otherOwners(owners: readonly Owner[], self: Owner, folder: string): Owner[] {
  const exists = (owner: Owner): boolean => existsSync(pipelineOf(owner, folder));
  const hasMoved = (owner: Owner): boolean =>
    !exists(owner) && owner.sha256 === self.sha256 && basename(owner.path) === basename(self.path);
  const isSelf = (owner: Owner): boolean =>
    realPath(pipelineOf(owner, folder)) === pipelineOf(self, folder) || hasMoved(owner);
  const others = owners.filter((owner) => !isSelf(owner));
  return others.length < owners.length && !isRemote(folder) ? others.filter(exists) : others;
}
