import { sum } from '../../lib/algorithms/collections.js';
import { sha256, sha256OfParts } from '../../lib/algorithms/hashing.js';
import type { TaskRecord } from '../store/record.js';
import type { Store } from '../store/store.js';

/** Rows that a task has sent to a later phase. */
export interface Piece {
  readonly channel: string;
  readonly rows: number;
  readonly bytes: Uint8Array;
}

/** From this size a file of its own costs less than hashing a piece a second time, as part of a larger file. */
const OWN_FILE_BYTES = 1_000_000;

/** The small pieces of a task share one file, so an exchange makes no file for each pair of shard and partition. */
export function storePieces(store: Store, pieces: readonly Piece[]): TaskRecord['sent'] {
  const put = (hash: string, parts: Uint8Array[]): string => {
    store.putBytes({ format: 'arrow', sha256: hash, size: sum(parts, ({ length }) => length) }, parts);
    return hash;
  };
  const small = pieces.map(({ bytes }) => bytes).filter(({ length }) => length < OWN_FILE_BYTES);
  const pack = small.length > 1 ? put(sha256OfParts(small), small) : undefined;
  let packed = 0;
  return pieces.map(({ channel, rows, bytes }) => {
    const [hash, size] = [sha256(bytes), bytes.length];
    const piece = { format: 'arrow', channel, rows, sha256: hash, size, bytes: size } as const;
    if (!pack || size >= OWN_FILE_BYTES) return { ...piece, within: { sha256: put(hash, [bytes]), offset: 0 } };
    packed += size;
    return { ...piece, within: { sha256: pack, offset: packed - size } };
  });
}
