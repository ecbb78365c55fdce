import { createRequire } from 'node:module';
import { type Message, type RecordBatch, RecordBatchStreamWriter, tableFromIPC } from 'apache-arrow';
import type * as ParquetWasm from 'parquet-wasm';
import { batchFromRows } from '../arrow/batches.js';
import { concatBatches } from '../arrow/take.js';
import { isPlain, knownPages } from './shard/layout.js';
import { readPlainShard } from './shard/reader.js';
import { writePlainShard } from './shard/writer.js';

export type Compression = 'snappy' | 'zstd';

/** Large enough that a shard is read back as one batch. */
const BATCH_ROWS = 2 ** 24;

let loaded: typeof ParquetWasm | undefined;

/** Compiled on first use, which a run of plain shards never reaches. */
export function parquetWasm(): typeof ParquetWasm {
  loaded ??= createRequire(import.meta.url)('parquet-wasm') as typeof ParquetWasm;
  return loaded;
}

/** Arrow's own sink merges chunks that overlap in memory, which corrupts a batch whose columns share a buffer. */
class ChunkWriter extends RecordBatchStreamWriter {
  readonly chunks: Uint8Array[] = [];

  protected override _write(chunk: ArrayBufferView): this {
    this.chunks.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    return this;
  }

  /** Arrow forgets how many nulls a slice of the type Null has, and arrow-rs refuses a count that is unknown. */
  protected override _writeMessage(message: Message, alignment?: number): this {
    if (message.isRecordBatch())
      for (const node of message.header().nodes) if (node.nullCount < 0) node.nullCount = node.length;
    return super._writeMessage(message, alignment);
  }
}

export function toIpc(batch: RecordBatch): Uint8Array {
  const writer = new ChunkWriter();
  writer.write(batch);
  writer.finish();
  return Buffer.concat(writer.chunks);
}

export function fromIpc(bytes: Uint8Array): RecordBatch {
  const { numRows, schema, batches } = tableFromIPC(bytes);
  return numRows > 0 ? concatBatches(batches) : batchFromRows(schema, []);
}

/** Format version 1 with no dictionaries is the fastest to write, and the only one that parquetjs-lite also reads. */
export function encodeParquet(batch: RecordBatch, compression: Compression = 'snappy'): Uint8Array {
  const parquet = parquetWasm();
  const properties = new parquet.WriterPropertiesBuilder()
    .setWriterVersion(parquet.WriterVersion.V1)
    .setCompression(compression === 'zstd' ? parquet.Compression.ZSTD : parquet.Compression.SNAPPY)
    .setDictionaryEnabled(false)
    .setStatisticsEnabled(parquet.EnabledStatistics.None)
    .setCreatedBy('affinage')
    .build();
  return parquet.writeParquet(parquet.Table.fromIPCStream(toIpc(batch)), properties);
}

interface ShardOptions {
  /** Whether no column has changed in memory since it was read or written, so that its pages can be copied. */
  readonly reusesPages?: boolean;
}

/** The parts of a Parquet file for the store, by the quickest way that the columns allow. */
export function encodeShard(
  batch: RecordBatch,
  compression: Compression = 'snappy',
  { reusesPages }: ShardOptions = {},
): Uint8Array[] {
  if (!reusesPages) for (const column of batch.data.children) knownPages.delete(column);
  return compression === 'snappy' && isPlain(batch) ? writePlainShard(batch) : [encodeParquet(batch, compression)];
}

/** Reads a whole shard. */
export function decodeParquet(bytes: Uint8Array): RecordBatch {
  return readPlainShard(bytes) ?? fromIpc(parquetWasm().readParquet(bytes, { batchSize: BATCH_ROWS }).intoIPCStream());
}
