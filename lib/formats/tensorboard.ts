import { PbfReader, PbfWriter } from 'pbf';

/**
 * TensorBoard's event files, as far as they hold scalars: protocol buffers (event.proto and summary.proto), each in a
 * TFRecord frame of its length, a checksum, its bytes and another checksum.
 */

const EVENT = { wallTime: 1, step: 2, fileVersion: 3, summary: 5, sessionLog: 7, sourceMetadata: 10 };
const SUMMARY_VALUE = 1;
const VALUE = { tag: 1, simpleValue: 2 };
const SESSION_STATUS = 1;
const SESSION_START = 1;
const SOURCE_WRITER = 1;

const LENGTH_BYTES = 8;
const CHECKSUM_BYTES = 4;
const CASTAGNOLI = 0x82f63b78;
const CHECKSUM_MASK = 0xa282ead8;

export interface ScalarEvent {
  /** Seconds since 1970. */
  readonly time: number;
  readonly step: number;
  /** A file holds them as float32. */
  readonly values: Readonly<Record<string, number>>;
}

/** CRC-32C, which is not zlib's CRC-32. An event is too short for a table to pay. */
function maskedChecksum(bytes: Uint8Array): Buffer {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? CASTAGNOLI : 0);
  }
  crc = ~crc;
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE((((crc >>> 15) | (crc << 17)) + CHECKSUM_MASK) >>> 0);
  return checksum;
}

function record(time: number, writeFields: (event: PbfWriter) => void): Buffer {
  const event = new PbfWriter();
  event.writeDoubleField(EVENT.wallTime, time);
  writeFields(event);
  const bytes = event.finish();
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(bytes.length);
  return Buffer.concat([length, maskedChecksum(length), bytes, maskedChecksum(bytes)]);
}

/** The start of a session makes a TensorBoard that is watching forget what the folder's earlier files held. */
export function encodeHeader(time: number, writer: string): Buffer {
  const version = record(time, (event) => {
    event.writeStringField(EVENT.fileVersion, 'brain.Event:2');
    event.writeMessage(EVENT.sourceMetadata, (name, source) => source.writeStringField(SOURCE_WRITER, name), writer);
  });
  const start = record(time, (event) =>
    event.writeMessage(EVENT.sessionLog, (status, log) => log.writeVarintField(SESSION_STATUS, status), SESSION_START),
  );
  return Buffer.concat([version, start]);
}

function writeValue([tag, number]: [string, number], value: PbfWriter): void {
  value.writeStringField(VALUE.tag, tag);
  value.writeFloatField(VALUE.simpleValue, number);
}

function writeSummary(values: ScalarEvent['values'], summary: PbfWriter): void {
  for (const entry of Object.entries(values)) summary.writeMessage(SUMMARY_VALUE, writeValue, entry);
}

export function encodeScalars({ time, step, values }: ScalarEvent): Buffer {
  return record(time, (event) => {
    event.writeVarintField(EVENT.step, step);
    event.writeMessage(EVENT.summary, writeSummary, values);
  });
}

/** The records before the first that is cut short or damaged. */
function* recordsOf(file: Buffer): Generator<Buffer> {
  for (let at = 0; at + LENGTH_BYTES <= file.length; ) {
    const start = at + LENGTH_BYTES + CHECKSUM_BYTES;
    const end = start + file.readUInt32LE(at);
    at = end + CHECKSUM_BYTES;
    if (at > file.length || !maskedChecksum(file.subarray(start, end)).equals(file.subarray(end, at))) return;
    yield file.subarray(start, end);
  }
}

type Decoded = { time: number; step: number; values: Record<string, number>; writer?: string };

function readValue(field: number, entry: [string, number], value: PbfReader): void {
  if (field === VALUE.tag) entry[0] = value.readString();
  else if (field === VALUE.simpleValue) entry[1] = value.readFloat();
}

function readSummary(field: number, values: Decoded['values'], summary: PbfReader): void {
  if (field !== SUMMARY_VALUE) return;
  const [tag, number] = summary.readMessage<[string, number]>(readValue, ['', 0]);
  values[tag] = number;
}

function readSource(field: number, decoded: Decoded, source: PbfReader): void {
  if (field === SOURCE_WRITER) decoded.writer = source.readString();
}

function readEvent(field: number, decoded: Decoded, event: PbfReader): void {
  if (field === EVENT.wallTime) decoded.time = event.readDouble();
  else if (field === EVENT.step) decoded.step = event.readVarint();
  else if (field === EVENT.summary) event.readMessage(readSummary, decoded.values);
  else if (field === EVENT.sourceMetadata) event.readMessage(readSource, decoded);
}

/** `writer` is the program that the file's header names. */
export function decodeEvents(file: Buffer): { writer?: string; scalars: ScalarEvent[] } {
  const events = Array.from(recordsOf(file), (bytes) =>
    new PbfReader(bytes).readFields<Decoded>(readEvent, { time: 0, step: 0, values: {} }),
  );
  return { writer: events[0]?.writer, scalars: events.filter(({ values }) => Object.keys(values).length > 0) };
}
