import { hash } from 'node:crypto';
import { NumberBuilder } from '../arrow/builders.js';
import type { TextColumn } from '../arrow/columns.js';
import { dedupForm } from './ccnet.js';
import { lineEnd } from './lines.js';

/**
 * Exact duplicates, told by the first 96 bits of SHA-256. Among ten billion distinct lines, the chance that any
 * two are taken for copies is under one in a billion, and no page can be written to collide with another.
 */

export interface Hashes {
  readonly key: Uint32Array;
  readonly middle: Uint32Array;
  readonly low: Uint32Array;
}

export interface Units extends Hashes {
  /** The row that each line or document is in. */
  readonly documents: Uint32Array;
}

function wordAt(digest: string, at: number): number {
  return (
    digest.charCodeAt(at) |
    (digest.charCodeAt(at + 1) << 8) |
    (digest.charCodeAt(at + 2) << 16) |
    (digest.charCodeAt(at + 3) << 24)
  );
}

export function hashUnits(
  { values, offsets }: TextColumn,
  unit: 'line' | 'document',
  normalize: 'none' | 'ccnet',
): Units {
  const text = Buffer.from(values.buffer, values.byteOffset, values.length);
  const [key, middle, low, documents] = Array.from({ length: 4 }, () => new NumberBuilder(Uint32Array));
  for (let row = 0; row < offsets.length - 1; row++) {
    const last = offsets[row + 1];
    for (let start = offsets[row]; start <= last; ) {
      const end = unit === 'line' ? lineEnd(values, start, last) : last;
      const form = normalize === 'ccnet' ? dedupForm(text.toString('utf8', start, end)) : values.subarray(start, end);
      // A digest costs half as much as a string as it does as a Buffer.
      const digest = hash('sha256', form, 'binary');
      key.push(wordAt(digest, 0));
      middle.push(wordAt(digest, 4));
      low.push(wordAt(digest, 8));
      documents.push(row);
      start = end + 1;
    }
  }
  return { key: key.toArray(), middle: middle.toArray(), low: low.toArray(), documents: documents.toArray() };
}

/** For each hash, the index of its first copy, which may be its own. */
export function firstCopies({ key, middle, low }: Hashes): Int32Array {
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * key.length + 1))).fill(-1);
  const mask = slots.length - 1;
  const firsts = new Int32Array(key.length);
  for (let index = 0; index < key.length; index++) {
    // The keys of one partition are close together, so they would crowd the table.
    let slot = low[index] & mask;
    for (let other = slots[slot]; other >= 0; other = slots[slot]) {
      if (low[other] === low[index] && middle[other] === middle[index] && key[other] === key[index]) break;
      slot = (slot + 1) & mask;
    }
    if (slots[slot] < 0) slots[slot] = index;
    firsts[index] = slots[slot];
  }
  return firsts;
}
