import { NumberBuilder } from '../arrow/builders.js';
import type { Chunks } from '../io/byte-reader.js';
import { LF } from '../text/lines.js';
import { MOST_RECORD_BYTES, RECORD_LIMIT, type SourceDocument, type Tally } from './documents.js';
import { damageAt, isBlank, type Line, readLines } from './text-lines.js';

/** What one document is. Blank lines part paragraphs, as in OSCAR 2019 and in fairseq's input. */
export type TextUnit = 'line' | 'paragraph' | 'file';

/** Joins lines into a document, less the blank ones at either end. */
class Joiner {
  readonly #text = new NumberBuilder(Uint8Array);
  #first?: Line;
  #blanks = 0;
  #isTooLong = false;

  constructor(
    private readonly unit: TextUnit,
    private readonly tally: Tally,
  ) {}

  add(line: Line): void {
    if (this.#isTooLong) return;
    if (isBlank(line.bytes)) {
      this.#blanks++;
      return;
    }
    const lineEnds = this.#first ? this.#blanks + 1 : 0;
    this.#first ??= line;
    this.#blanks = 0;
    this.#isTooLong = this.#text.length + lineEnds + line.bytes.length > MOST_RECORD_BYTES;
    if (this.#isTooLong) {
      this.tally.skip(damageAt(this.#first, `this ${this.unit} passes ${RECORD_LIMIT}. Try "document: line"`));
      return;
    }
    for (let count = 0; count < lineEnds; count++) this.#text.push(LF);
    this.#text.append(line.bytes);
  }

  /** Ends the document, if there is one. */
  take(): SourceDocument[] {
    const documents = this.#first && !this.#isTooLong ? [{ text: this.#text.toArray().slice() }] : [];
    this.#text.length = 0;
    this.#first = undefined;
    this.#isTooLong = false;
    return documents;
  }
}

export async function* readPlainText(content: Chunks, unit: TextUnit, tally: Tally): AsyncIterable<SourceDocument> {
  const joiner = new Joiner(unit, tally);
  for await (const lines of readLines(content, tally)) {
    for (const line of lines) {
      if (unit === 'line') {
        if (!isBlank(line.bytes)) yield { text: line.bytes };
      } else if (unit === 'paragraph' && isBlank(line.bytes)) {
        yield* joiner.take();
      } else {
        joiner.add(line);
      }
    }
  }
  yield* joiner.take();
}
