import type { NumberBuilder } from '../../arrow/builders.js';
import { DataError } from '../../messages/errors.js';

/** What each kind of tokenizer provides, and the limits that they share. */

export interface Encoder {
  /** Appends the ids of a stretch of UTF-8. */
  encodeInto(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void;
}

/** An encoder needs tens of bytes for each byte that it takes at once. */
const MOST_STRETCH_BYTES = 4_000_000;

export function checkStretch(bytes: number, what: string, advice = 'Cut the text into lines.'): void {
  if (bytes > MOST_STRETCH_BYTES) throw new DataError(`this tokenizer takes ${what} of 4 MB at most. ${advice}`);
}

/** For an encoder that makes a string of every word of a text at once. */
export function checkText(text: string): void {
  if (text.includes('\n')) checkStretch(Buffer.byteLength(text), 'a document', 'Set unit: line, or cut it.');
  else checkStretch(Buffer.byteLength(text), 'a line');
}
