import type { Flow, GatherPhase } from '../../../engine/pipeline/stage.js';
import type { OwnedFile } from '../../../engine/store/ownership/destination.js';
import type { Shard } from '../../../engine/task/values.js';
import type { ExportDestination } from './destination.js';
import type { Drafted, FileRow } from './phases.js';

export function ownedFile({ file, size, sha256, rows }: FileRow): OwnedFile {
  return { name: file, size, sha256, rows };
}

/** Runs a phase that drafts files, unless the destination already holds them. */
export async function draft(
  { gather, run }: Flow<unknown>,
  found: ExportDestination,
  phase: GatherPhase<never>,
  shards: Shard[],
  given: object,
): Promise<FileRow[]> {
  const isThere = (file: OwnedFile): boolean => found.holds(file) || (!run.isPlan && found.hasDraft(file));
  const isCurrent = ({ files }: Drafted): boolean => files.map(ownedFile).every(isThere);
  const { summaries } = await gather(phase, shards, { ...given, folder: found.folder } as never, { isCurrent });
  return summaries[0].files;
}
