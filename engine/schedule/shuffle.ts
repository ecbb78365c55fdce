import { allEnded, sum } from '../../lib/algorithms/collections.js';
import type { Scatter } from '../task/engine-phases.js';
import type { Shard } from '../task/values.js';

/**
 * Moves rows between tasks through the disk, as a radix partition in as many passes as the size needs.
 * A task reads one bounded group of pieces and writes one file, so files and reads grow with the bytes,
 * never with shards times partitions.
 */

export interface ExchangeLimits {
  /** The most that one task reads. */
  readonly bytes: number;
  readonly pieces: number;
  /** The most parts that one pass makes. */
  readonly parts: number;
}

/** These shape the partitions, and through them some stages' shards, so no option changes them. */
const EXCHANGE_LIMITS: ExchangeLimits = { bytes: 32_000_000, pieces: 1024, parts: 256 };

/** Parts are aimed below the limit, so that chance does not push one over it. */
const AIMED_FULLNESS = 0.75;
/** A part that keeps this much of its parent is mostly one key. */
const SKEWED_SHARE = 0.9;
const KEY_RANGE = 2 ** 32;

export interface PieceGroup {
  readonly joined: readonly Shard[];
  /**
   * The index of the first piece among all that were sent. It is set until the rows have been given their `source`
   * column.
   */
  readonly firstSource?: number;
}

export interface Shuffler {
  /** Runs a scatter task on each group. Returns the pieces of each part, in the order of the groups. */
  scatter(groups: readonly PieceGroup[], params: Scatter): Promise<Map<number, Shard[]>>;
  /** Removes pieces that `scatter` made, once a later pass has read them. */
  release(pieces: readonly Shard[]): void;
}

const bytesOf = (pieces: readonly Shard[]): number => sum(pieces, (piece) => piece.bytes);

function groupsOf(pieces: readonly Shard[], limits: ExchangeLimits, isUntagged: boolean): PieceGroup[] {
  const groups: { joined: Shard[]; firstSource?: number }[] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const [index, piece] of pieces.entries()) {
    if (bytes + piece.bytes > limits.bytes || groups[groups.length - 1].joined.length === limits.pieces) {
      groups.push({ joined: [], firstSource: isUntagged ? index : undefined });
      bytes = 0;
    }
    groups[groups.length - 1].joined.push(piece);
    bytes += piece.bytes;
  }
  return groups;
}

function partsFor(pieces: readonly Shard[], limits: ExchangeLimits): number {
  return Math.min(limits.parts, Math.ceil(bytesOf(pieces) / (limits.bytes * AIMED_FULLNESS)));
}

async function scatterAndDescend<Value>(
  groups: readonly PieceGroup[],
  params: Scatter,
  shuffler: Shuffler,
  descend: (pieces: Shard[], low: number) => Promise<{ value: Value; isPassedOn: boolean }>,
): Promise<Value[]> {
  const parts = [...(await shuffler.scatter(groups, params))].sort(([first], [second]) => first - second);
  const results = await allEnded(parts.map(([part, pieces]) => descend(pieces, params.low + part * params.width)));
  if (results.every(({ isPassedOn }) => isPassedOn)) shuffler.release(parts.flatMap(([, pieces]) => pieces));
  return results.map(({ value }) => value);
}

/** Splits rows by their `key` until each partition fits a task, or holds a single key. */
export function partition(sent: readonly Shard[], shuffler: Shuffler, limits = EXCHANGE_LIMITS): Promise<PieceGroup[]> {
  const split = async (
    pieces: readonly Shard[],
    low: number,
    range: number,
    parentBytes?: number,
  ): Promise<PieceGroup[]> => {
    const groups = groupsOf(pieces, limits, parentBytes === undefined);
    const bytes = bytesOf(pieces);
    if (groups.length === 1 && bytes <= limits.bytes) return groups;
    if (range === 1) return [{ joined: pieces }];
    const isSkewed = parentBytes !== undefined && bytes > limits.bytes && bytes > parentBytes * SKEWED_SHARE;
    const width = Math.ceil(range / (isSkewed ? limits.parts : partsFor(pieces, limits)));
    const partitions = await scatterAndDescend(
      groups,
      { column: 'key', low, width },
      shuffler,
      async (part, partLow) => {
        const value = await split(part, partLow, width, bytes);
        return { value, isPassedOn: value[0].joined[0] !== part[0] };
      },
    );
    return partitions.flat();
  };
  return sent.some((piece) => piece.rows > 0) ? split(sent, 0, KEY_RANGE) : Promise.resolve([]);
}

/** Delivers rows to the index in their `to`. One task makes the whole of an inbox, so its bytes depend on its rows alone. */
export async function deliver(
  sent: readonly Shard[],
  count: number,
  shuffler: Shuffler,
  limits = EXCHANGE_LIMITS,
): Promise<Shard[][]> {
  const inboxes = Array.from({ length: count }, (): Shard[] => []);
  const split = async (pieces: readonly Shard[], low: number, range: number): Promise<void> => {
    const groups = groupsOf(pieces, limits, false);
    if (groups.length === 1 || range === 1) {
      const parts = await shuffler.scatter([{ joined: pieces }], { column: 'to', low, width: 1, isLast: true });
      for (const [part, inbox] of parts) inboxes[low + part] = inbox;
      return;
    }
    const width = Math.ceil(range / partsFor(pieces, limits));
    await scatterAndDescend(groups, { column: 'to', low, width }, shuffler, async (part, partLow) => ({
      value: await split(part, partLow, width),
      isPassedOn: true,
    }));
  };
  const filled = sent.filter((piece) => piece.rows > 0);
  if (filled.length > 0) await split(filled, 0, count);
  return inboxes;
}
