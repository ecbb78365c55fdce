import { readFileSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { sha256OfFile } from '../../lib/algorithms/hashing.js';
import { secondOpinion } from '../../lib/formats/second-reader.js';
import { messageOf } from '../../lib/messages/errors.js';

export interface Inspection {
  readonly problem?: string;
  readonly isReadTwice?: boolean;
}

/** A worker thread's check of one object. A damaged one is removed, since a run would otherwise take it for whole. */
export default async function inspect({ path, isQuick }: { path: string; isQuick: boolean }): Promise<Inspection> {
  if (!basename(path).startsWith(sha256OfFile(path))) {
    rmSync(path, { force: true });
    return { problem: 'its bytes do not match its hash, so it was removed' };
  }
  if (isQuick || !path.endsWith('.parquet')) return {};
  try {
    const { isRead, difference } = await secondOpinion(readFileSync(path));
    return { isReadTwice: isRead, problem: difference && `parquetjs-lite reads it differently, at ${difference}` };
  } catch (error) {
    return { problem: `parquetjs-lite cannot read it: ${messageOf(error)}` };
  }
}
