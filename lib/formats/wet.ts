import { isUtf8 } from 'node:buffer';
import { type ByteReader, type Chunks, parseStream } from '../io/byte-reader.js';
import { Damage } from '../io/damage.js';
import { LF } from '../text/lines.js';
import type { SourceDocument, Tally } from './documents.js';
import { CR } from './text-lines.js';
import { readRecords, urlOf, type WarcRecord } from './warc/records.js';

/**
 * WET files: WARC whose `conversion` records hold each page's text. Where OSCAR's goclassy drops a line that is not
 * UTF-8, and leaves a file at its first bad record, we replace the bad bytes by U+FFFD, and report the record.
 */

const TRAFFIC_TYPES = new Set(['request', 'response', 'revisit']);

function documentOf(record: WarcRecord, tally: Tally): SourceDocument {
  const { fields, body } = record;
  let end = body.length;
  while (body[end - 1] === LF || body[end - 1] === CR) end--;
  const text = body.subarray(0, end);
  const isValid = isUtf8(text);
  if (!isValid) tally.count('documents repaired', 'invalid-utf8');
  return { id: fields['warc-record-id'], url: urlOf(record), text: isValid ? text : text.toString() };
}

async function* parse(reader: ByteReader, tally: Tally): AsyncGenerator<SourceDocument> {
  for await (const record of readRecords(reader, tally, { format: 'WET' })) {
    if (record.type === 'conversion') {
      yield documentOf(record, tally);
    } else if (TRAFFIC_TYPES.has(record.type)) {
      throw new Damage(
        `${record.place}: this is a WARC file of HTML (it has "${record.type}" records), not a WET file of text. ` +
          'Read it with the stage warc, followed by extract',
      );
    } else {
      tally.count('other records', record.type);
    }
  }
}

export function readWet(content: Chunks, tally: Tally): AsyncIterable<SourceDocument> {
  return parseStream(content, (reader) => parse(reader, tally));
}
