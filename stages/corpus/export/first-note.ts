import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { OwnedFile } from '../../../engine/store/ownership/noted-folder.js';
import { digestOf } from '../../../engine/task/key.js';
import { memoised } from '../../../lib/algorithms/collections.js';
import { parseIfWhole, readIfPresent } from '../../../lib/io/optional-files.js';

/**
 * A note of version 1 names the exported files without their content. The store's record of the task that listed
 * them has their hashes, and is found by the digests that it shares with the note.
 */

const RECORD_NAME = /[\da-f]{64}\.json$/;
const noteSchema = z.object({ version: z.literal(1), files: z.record(z.string(), z.string()) });
const rowSchema = z.object({ file: z.string(), rows: z.number(), size: z.number(), sha256: z.string() });
const recordSchema = z.object({
  description: z.object({ params: z.object({ files: z.unknown(), rows: z.array(rowSchema) }) }),
});

const searches = new Map<string, OwnedFile[]>();

function search(digests: Record<string, string>, store: string): OwnedFile[] {
  const [digest = ''] = Object.values(digests);
  const tasks = join(store, 'tasks');
  const names = existsSync(tasks) ? readdirSync(tasks, { recursive: true, encoding: 'utf8' }) : [];
  for (const name of names.filter((name) => RECORD_NAME.test(name))) {
    const text = readIfPresent(join(tasks, name)) ?? '';
    const params = text.includes(digest) && recordSchema.safeParse(parseIfWhole(text)).data?.description.params;
    if (params && digestOf(params.files) === digestOf(digests))
      return params.rows.map(({ file, ...content }) => ({ name: file, ...content }));
  }
  return [];
}

/** Returns undefined if the store has lost that record: the files may have been edited, and count as the user's. */
export function filesOfFirstNote(note: unknown, store: string): OwnedFile[] {
  const digests = noteSchema.safeParse(note).data?.files;
  return digests ? memoised(searches, digestOf([store, digests]), () => search(digests, store)) : [];
}
