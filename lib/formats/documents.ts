import type { RecordBatch } from 'apache-arrow';
import type { Damage } from '../io/damage.js';

/** What every reader of documents yields and is given. */

/** Common Crawl cuts pages at 5 MB and MediaWiki at 2 MB, and a long novel has 10 MB. */
export const MOST_RECORD_BYTES = 64_000_000;
export const RECORD_LIMIT = `the limit of ${MOST_RECORD_BYTES / 1e6} MB for one record`;

export interface SourceDocument {
  /** Without one, the document is named after its source and its number. */
  readonly id?: string;
  readonly url?: string;
  /** Bytes must be valid UTF-8. */
  readonly text: string | Uint8Array;
  /** Of a wiki's article. */
  readonly title?: string;
  readonly others?: OtherColumns;
}

export interface SourcePage extends Pick<SourceDocument, 'id' | 'url' | 'others'> {
  readonly date?: string;
  /** Bytes must be valid UTF-8. */
  readonly html: string | Uint8Array;
}

/** A record's other columns: a row of a typed batch, or values whose integers are all `bigint`, with about their size. */
export type OtherColumns =
  | { readonly batch: RecordBatch; readonly row: number }
  | { readonly values: readonly (readonly [name: string, value: unknown])[]; readonly bytes: number };

export type RecordName = Pick<SourceDocument, 'id' | 'url'>;

export interface Tally {
  /** Reports one or more bad records that the reader can get past. Throws, unless the user asked to skip them. */
  skip(damage: Damage, records?: number): void;
  /** Counts a sound record that holds no document. One that has a name can be kept among the rejects. */
  drop(reason: string, name?: RecordName): void;
  count(group: string, name: string, amount?: number): void;
  warn(message: string): void;
}
