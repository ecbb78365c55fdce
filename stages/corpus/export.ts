import { basename, join } from 'node:path';
import { z } from 'zod';
import { choice, destination } from '../../engine/pipeline/params.js';
import { defineStage, type Flow } from '../../engine/pipeline/stage.js';
import type { OwnedFile } from '../../engine/store/ownership/destination.js';
import { digestOf } from '../../engine/task/key.js';
import type { Shard } from '../../engine/task/values.js';
import { allEnded } from '../../lib/algorithms/collections.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { concatBatches } from '../../lib/arrow/take.js';
import { schemas } from '../../schemas/kinds.js';
import { ExportDestination, otherDataFiles, placeOf } from './export/destination.js';
import { type Encoding, type FileRow, list, packColumns, survey, unpackColumns, write } from './export/phases.js';
import { checkStyle, partName, type Style, styleOf } from './export/style.js';

function firstFile(to: string, others: object): string[] {
  const style = styleOf({ ...others, to });
  return [style.isOneFile ? to : join(to, partName(0, 1, style))];
}

const params = z.strictObject({
  to: destination(firstFile).describe(
    'A folder, which gets numbered files; or one file, if it ends in .jsonl or .txt, or that and .gz.',
  ),
  format: choice('jsonl', 'parquet', 'text').optional().describe('By default what `to` ends in, else `jsonl`.'),
  compression: choice('none', 'gzip', 'snappy', 'zstd')
    .optional()
    .describe(
      'For JSON Lines and text, `none` (the default) or `gzip`. For Parquet, `snappy` (the default) or `zstd`.',
    ),
});

type Params = z.infer<typeof params>;

/** A Parquet file is built in memory. */
const FILE_BYTES = 3.5 * SHARD_BYTES;

/** The shards that go into each file, by its name. */
function numberedFiles(shards: readonly Shard[], style: Style): [string, Shard[]][] {
  const groups: Shard[][] = [[]];
  let bytes = 0;
  for (const shard of shards.filter(({ rows }) => rows > 0)) {
    if (bytes > 0 && bytes + shard.bytes > FILE_BYTES) {
      groups.push([]);
      bytes = 0;
    }
    groups[groups.length - 1].push(shard);
    bytes += shard.bytes;
  }
  return groups.map((group, index) => [partName(index, groups.length, style), group]);
}

/** Sources differ in their columns, so all shards are surveyed before any file is written. */
async function allColumns(flow: Flow<Params>, format: Style['format']): Promise<string> {
  const declared = batchFromRows(schemas[flow.input.kind], []);
  if (format === 'text') return packColumns(declared);
  const { summaries } = await flow.map<object, string>(survey, flow.input.shards, {});
  return packColumns(concatBatches([declared, ...[...new Set(summaries)].map(unpackColumns)]));
}

function ownedFile({ file, size, sha256, rows }: FileRow): OwnedFile {
  return { name: file, size, sha256, rows };
}

/** Drafts each file that the destination does not already hold. */
function draftFiles(flow: Flow<Params>, files: [string, Shard[]][], encoding: Encoding): Promise<FileRow[]> {
  const { run, params } = flow;
  const found = new ExportDestination(params.to, styleOf(params), run);
  if (!run.isPlan) found.checkNames(files.map(([name]) => name));
  const isCurrent = ({ row }: { row: FileRow }): boolean => {
    const isValid = row.size > 0 || encoding.compression !== 'gzip';
    return isValid && (found.holds(ownedFile(row)) || (!run.isPlan && found.hasDraft(ownedFile(row))));
  };
  return allEnded(
    files.map(async ([name, shards]) => {
      const { summaries } = await flow.gather(
        write,
        shards,
        { ...encoding, folder: found.folder, name },
        { isCurrent },
      );
      return summaries[0].row;
    }),
  );
}

export default defineStage({
  name: 'export',
  version: 1,
  summary: 'Writes documents or tokens as JSON Lines, Parquet or text, for other tools.',
  params,
  input: ['documents', 'tokens'],
  output: 'exported-files',
  phases: { survey, write, list },
  check(params, run) {
    checkStyle(params);
    if (!run.isPlan) new ExportDestination(params.to as string, styleOf(params), run).checkBeforeRun();
  },
  async flow(flow) {
    const { to } = flow.params;
    const { shards } = flow.input;
    const style = styleOf(flow.params);
    const { format, compression, isOneFile } = style;
    const kind = flow.input.kind as Encoding['kind'];
    const encoding: Encoding = { kind, format, compression, columns: await allColumns(flow, format) };

    const files: [string, Shard[]][] = isOneFile ? [[basename(to), [...shards]]] : numberedFiles(shards, style);
    const rows = await draftFiles(flow, files, encoding);
    // The destination is read anew, since the user may have saved a file there while the drafts were written.
    if (!flow.run.isPlan) new ExportDestination(to, style, flow.run).replaceBy(rows.map(ownedFile));

    const { folder, note } = placeOf(to, style);
    const digests = Object.fromEntries(files.map(([name, group]) => [name, digestOf([encoding, group])]));
    const isCurrent = (others: number): boolean => otherDataFiles(folder, note, digests).length === others;
    const listed = await flow.gather(list, [], { folder, note, files: digests, rows }, { isCurrent });
    return { shards: listed.shards };
  },
});
