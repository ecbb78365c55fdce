import type { Flow, GatherPhase } from '../../../engine/pipeline/stage.js';
import type { Draft } from '../../../engine/store/ownership/drafts.js';
import type { OwnedFile } from '../../../engine/store/ownership/noted-folder.js';
import type { Shard } from '../../../engine/task/values.js';
import type { ExportDestination } from './destination.js';
import type { Drafted, DraftedRow, FileRow } from './phases.js';

export function ownedFile({ file, size, sha256, rows, upload }: DraftedRow): OwnedFile & Draft {
  return { name: file, size, sha256, rows, upload };
}

/** A row as the stage gives it. The id of an upload differs at each try. */
export function listedRow({ upload: _, ...row }: DraftedRow): FileRow {
  return row;
}

/** Runs a phase that drafts files, unless the destination already holds them. */
export async function draft(
  { gather, run }: Flow<unknown>,
  { place }: ExportDestination,
  phase: GatherPhase<never>,
  shards: Shard[],
  given: object,
): Promise<DraftedRow[]> {
  const isThere = (file: Draft): boolean => place.holds(file) || (!run.isPlan && place.hasDraft(file));
  const isCurrent = ({ files }: Drafted): boolean => files.map(ownedFile).every(isThere);
  const { summaries } = await gather(phase, shards, { ...given, folder: place.folder } as never, { isCurrent });
  return summaries[0].files;
}
