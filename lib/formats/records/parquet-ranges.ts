import type { AsyncBuffer, ColumnMetaData } from 'hyparquet';
import PQueue from 'p-queue';
import { sum } from '../../algorithms/collections.js';
import type { ByteRange } from '../../io/bytes.js';
import type { RangedFile } from './record.js';

/**
 * A remote Parquet file. The hub's have a thousand small row groups, and a request for each column of each would take
 * hours. So the needed columns of several groups are fetched together, and neighbours in one request.
 */

const LOT_BYTES = 2 ** 25;
/** A larger row group is fetched one column at a time, as it is decoded. */
const MOST_LOT_BYTES = 2 ** 28;
/** Some writers put a little metadata between two columns. */
const MOST_GAP_BYTES = 1024;
const REQUESTS_AT_ONCE = 8;
/** This holds the footer of most files. */
export const TAIL_BYTES = 2 ** 16;

interface Held extends ByteRange {
  readonly bytes: Uint8Array;
}

export function rangeOf(chunk: ColumnMetaData): ByteRange {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  return { start, end: start + Number(chunk.total_compressed_size) };
}

function joined(ranges: readonly ByteRange[]): ByteRange[] {
  const spans: { start: number; end: number }[] = [];
  for (const { start, end } of ranges.toSorted((left, right) => left.start - right.start)) {
    const last = spans.at(-1);
    if (last && start <= last.end + MOST_GAP_BYTES) last.end = Math.max(last.end, end);
    else spans.push({ start, end });
  }
  return spans;
}

export class RemoteParquet implements AsyncBuffer {
  readonly byteLength: number;
  #held: Held[] = [];
  /** The first row group that no lot has covered yet. */
  #nextGroup = 0;

  constructor(private readonly file: RangedFile) {
    this.byteLength = file.size;
  }

  /** A property, since readers copy this object. */
  readonly slice = async (start: number, end = this.byteLength): Promise<ArrayBuffer> => {
    if (start < 0 || end > this.byteLength) throw new Error(`bytes ${start} to ${end} lie outside the file`);
    const held = this.#held.find((one) => one.start <= start && end <= one.end);
    const bytes = held?.bytes.subarray(start - held.start, end - held.start) ?? (await this.file.read({ start, end }));
    return new Uint8Array(bytes).buffer;
  };

  async fetchTail(): Promise<void> {
    await this.#fetch([{ start: Math.max(0, this.byteLength - TAIL_BYTES), end: this.byteLength }]);
  }

  /** Called before each row group is read. `groups` has the needed column chunks of every group. */
  async fetchFrom(index: number, groups: readonly (readonly ColumnMetaData[])[]): Promise<void> {
    if (index < this.#nextGroup || this.byteLength <= TAIL_BYTES) return;
    const ranges: ByteRange[] = [];
    let bytes = 0;
    for (this.#nextGroup = index; this.#nextGroup < groups.length; this.#nextGroup++) {
      // A damaged footer may point anywhere. The reader will say so when it gets there.
      const next = groups[this.#nextGroup]
        .map(rangeOf)
        .filter(({ start, end }) => start >= 0 && start < end && end <= this.byteLength);
      bytes += sum(next, ({ start, end }) => end - start);
      if (bytes > (this.#nextGroup === index ? MOST_LOT_BYTES : LOT_BYTES)) break;
      ranges.push(...next);
    }
    await this.#fetch(joined(ranges));
  }

  async #fetch(ranges: readonly ByteRange[]): Promise<void> {
    this.#held = [];
    const queue = new PQueue({ concurrency: REQUESTS_AT_ONCE });
    const reads = ranges.map((range) => async () => ({ ...range, bytes: await this.file.read(range) }));
    this.#held = await queue.addAll(reads).finally(() => queue.clear());
  }
}
