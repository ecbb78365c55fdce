import { closeSync, openSync, readSync } from 'node:fs';
import { entryAt } from '../../../engine/store/ownership/destination.js';
import type { Style } from './style.js';
import { isTokenFormat } from './style.js';

const EDGE_BYTES = 8;

function edgesOf(path: string, size: number): string[] {
  const file = openSync(path, 'r');
  try {
    return [0, Math.max(0, size - EDGE_BYTES)].map((position) => {
      const bytes = Buffer.alloc(EDGE_BYTES);
      return bytes.toString('latin1', 0, readSync(file, bytes, 0, EDGE_BYTES, position));
    });
  } finally {
    closeSync(file);
  }
}

/** Whether a file begins and ends as an export does. If not, it cannot equal one, and that is known before any work. */
export function resemblesExport(path: string, { format, compression }: Style): boolean {
  const entry = entryAt(path);
  if (!entry?.isFile()) return false;
  if (entry.size === 0 || isTokenFormat(format)) return true;
  const [start, end] = edgesOf(path, entry.size);
  if (compression === 'gzip') return start.startsWith('\x1f\x8b');
  if (format === 'parquet') return start.startsWith('PAR1');
  return format === 'text' ? end.endsWith('\n\n') : start.startsWith('{"id":"') && end.endsWith('}\n');
}
