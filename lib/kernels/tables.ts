import type { TextColumn } from '../arrow/columns.js';
import type { KernelMemory, Variables } from './memory.js';

/** Lays out what the files of the same names in lib/kernels/assembly/shared describe. */

const CACHE_KEY_BYTES = 32;

export function wordCache(memory: KernelMemory, bytes: number, payloadBytes: number): Variables {
  const entryBytes = CACHE_KEY_BYTES + payloadBytes;
  const cacheEntries = Math.ceil(bytes / entryBytes);
  return { entryBytes, cacheEntries, cache: memory.allocate((cacheEntries + 1) * entryBytes) };
}

/** The kernel's `indexWords` must then be called. */
export function dictionary(memory: KernelMemory, { values, offsets }: TextColumn): Variables {
  const slots = 2 ** Math.ceil(Math.log2(4 * offsets.length));
  return {
    wordCount: offsets.length - 1,
    spellings: memory.place(values),
    spellingStarts: memory.place(offsets),
    wordSlots: memory.allocate(Int32Array.BYTES_PER_ELEMENT * slots),
    wordSlotMask: slots - 1,
  };
}
