import { basename } from 'node:path';
import { EMPTY_OUTPUT, NULL_OUTPUT, pathSegment } from '../../../engine/pipeline/outputs.js';
import type { Flow } from '../../../engine/pipeline/stage.js';
import type { Shard } from '../../../engine/task/values.js';
import { SHARD_BYTES } from '../../../lib/arrow/shard-size.js';
import { groupsByValue } from '../by-value.js';
import { isTokenFormat, partName, type Style } from './style.js';

/** Which shards go into which file of an export. */

export type PlannedFile = [name: string, shards: Shard[]];

/** A Parquet file is built in memory. */
const FILE_BYTES = 3.5 * SHARD_BYTES;
/** A trainer is given each file of tokens by name, so they should be few. */
const TOKEN_FILE_BYTES = 2_000_000_000;
const HIVE_VALUES = new Map([
  [NULL_OUTPUT, '__HIVE_DEFAULT_PARTITION__'],
  [EMPTY_OUTPUT, ''],
]);

function numberedFiles(shards: readonly Shard[], style: Style): PlannedFile[] {
  const mostBytes = isTokenFormat(style.format) ? TOKEN_FILE_BYTES : FILE_BYTES;
  const groups: Shard[][] = [[]];
  let bytes = 0;
  for (const shard of shards.filter(({ rows }) => rows > 0)) {
    // The size on disk is the only one that counts the user's other columns.
    const weight = Math.max(shard.bytes, shard.size);
    if (bytes > 0 && bytes + weight > mostBytes) {
      groups.push([]);
      bytes = 0;
    }
    groups[groups.length - 1].push(shard);
    bytes += weight;
  }
  return groups.map((group, index) => [partName(index, groups.length, style), group]);
}

export async function planFiles(flow: Flow<unknown>, to: string, style: Style, by?: string): Promise<PlannedFile[]> {
  const { shards } = flow.input;
  if (style.isOneFile) return [[basename(to), [...shards]]];
  if (by === undefined || shards.every(({ rows }) => rows === 0)) return numberedFiles(shards, style);
  return [...(await groupsByValue(flow, 'partition-by', by, SHARD_BYTES))].flatMap(([value, groups]) => {
    const folder = `${pathSegment(by)}=${HIVE_VALUES.get(value) ?? value}`;
    return numberedFiles(groups.flat(), style).map(([name, pieces]): PlannedFile => [`${folder}/${name}`, pieces]);
  });
}
