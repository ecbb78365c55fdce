import type { Found } from '../../../engine/store/ownership/noted-folder.js';
import { locationOf, readWhole } from '../../../lib/io/locations/index.js';
import type { Style } from './style.js';
import { isTokenFormat } from './style.js';

const EDGE_BYTES = 8;

async function edgeAt(address: string, start: number): Promise<string> {
  const range = { start, end: start + EDGE_BYTES };
  return (await readWhole(await locationOf(address), address, { range })).toString('latin1');
}

/** Whether a file begins and ends as an export does. If not, it cannot equal one, and that is known before any work. */
export async function resemblesExport(
  address: string,
  { size, stamp }: Found,
  { format, compression }: Style,
): Promise<boolean> {
  if (stamp === undefined) return false;
  if (size === 0 || isTokenFormat(format)) return true;
  const start = await edgeAt(address, 0);
  if (compression === 'gzip') return start.startsWith('\x1f\x8b');
  if (format === 'parquet') return start.startsWith('PAR1');
  const end = await edgeAt(address, Math.max(0, size - EDGE_BYTES));
  return format === 'text' ? end.endsWith('\n\n') : start.startsWith('{"id":"') && end.endsWith('}\n');
}
