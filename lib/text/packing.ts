import { ListBuilder, TextBuilder } from '../arrow/builders.js';
import type { Vocabulary } from './masking.js';

/**
 * Packs lines into training sequences, after fairseq's `complete` mode: <s>, then lines that each end in </s>,
 * across documents. Unlike fairseq, a line that is too long is cut between words and not thrown away.
 */

export interface PackSettings {
  /** The most tokens in a sequence, special ones included. */
  readonly length: number;
  /** With `lines`, a line that fits a sequence is never cut. With `words`, every sequence is filled. */
  readonly fill: 'lines' | 'words';
}

export interface Document {
  readonly ids: Int32Array;
  readonly lineEnds: Int32Array;
}

/** Takes off the start and end tokens that a document came with, since the packer puts its own. */
export function withoutMarkers(document: Document, markers: readonly number[]): Document {
  const { ids, lineEnds } = document;
  const start = Number(markers.includes(ids[0]));
  const text = ids.subarray(start, markers.includes(ids[ids.length - 1]) ? -1 : undefined);
  if (text.length === ids.length) return document;
  return { ids: text, lineEnds: lineEnds.map((end) => Math.min(end - start, text.length)) };
}

export class Packer {
  /** For each sequence, its first document's id and its offset there. */
  readonly names = new TextBuilder();
  readonly sequences: ListBuilder<Int32Array>;
  /** The most that a sequence holds between its <s> and one </s>. */
  readonly #capacity: number;

  /** `tokens` is how many it is likely to be given, special ones included. */
  constructor(
    private readonly settings: PackSettings,
    private readonly vocabulary: Vocabulary,
    tokens?: number,
  ) {
    this.sequences = new ListBuilder(Int32Array, tokens);
    this.#capacity = settings.length - 2;
  }

  addDocument(id: Uint8Array, ids: Int32Array, lineEnds: Int32Array): void {
    let start = 0;
    for (const end of lineEnds) {
      while (start < end) start = this.#addFrom(id, ids, start, end);
    }
  }

  /** Adds what it can of a line, or else closes the sequence. Returns where the rest of the line starts. */
  #addFrom(id: Uint8Array, ids: Int32Array, start: number, end: number): number {
    const { sequences, vocabulary } = this;
    const isEmpty = sequences.rowLength === 0;
    const room = isEmpty ? this.#capacity : this.settings.length - sequences.rowLength - 1;
    const cut = this.#cutFor(ids, start, end, room, isEmpty);
    if (cut > start) {
      if (isEmpty) {
        this.names.append(id);
        this.names.addString(`:${start}`);
        sequences.push(vocabulary.bos);
      }
      sequences.append(ids.subarray(start, cut));
      sequences.push(vocabulary.eos);
    }
    if (cut < end) this.close();
    return cut;
  }

  #cutFor(ids: Int32Array, start: number, end: number, room: number, isEmpty: boolean): number {
    if (end - start <= room) return end;
    if (this.settings.fill === 'lines' && end - start <= this.#capacity) return start;
    for (let cut = start + room; cut > start; cut--) if (this.vocabulary.startsWord[ids[cut]]) return cut;
    // Only a word longer than a whole sequence is cut inside.
    return isEmpty ? start + room : start;
  }

  close(): void {
    if (this.sequences.rowLength > 0) this.sequences.endRow();
  }
}
