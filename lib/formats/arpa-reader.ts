import { readBytes } from '../io/bytes.js';
import { Damage } from '../io/damage.js';
import { decompress } from '../io/decompress.js';
import { DataError } from '../messages/errors.js';
import { formatCount } from '../messages/units.js';
import { addGram, NgramModel } from '../text/ngram/model.js';
import { NgramTable } from '../text/ngram/table.js';
import { ABSENT, SPACE, WordTable } from '../text/tokenizer/word-table.js';
import { DATA_LINE, END_LINE, END_WORD, START_WORD, sectionLine, UNKNOWN_WORD } from './arpa.js';
import { FORMAT_NAME } from './ngram-file.js';
import { damageAt, type Line, readLines } from './text-lines.js';

/** Reads an ARPA file, plain or compressed. Any text may come before its header, and spaces may stand for tabs. */

const [TAB, MINUS, POINT, ZERO, BACKSLASH] = Buffer.from('\t-.0\\');
const MOST_ORDERS = 16;
const MOST_NGRAMS = 700_000_000;
/** What KenLM gives to unknown words in a model without <unk>. */
const MISSING_UNKNOWN = -100;
const KENLM_BINARY_MAGIC = 'mmap lm ';

/** The value of a field, or NaN. Plain decimals, which nearly all are, need no string. */
function numberIn(bytes: Buffer, start: number, end: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let digits = 0;
  let scale = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) {
      digits = 10 * digits + digit;
      scale *= 10;
    } else if (bytes[at] === POINT && scale === 0) {
      scale = 1;
    } else {
      return Number(bytes.toString('latin1', start, end).replace(/^-inf$/i, '-99'));
    }
  }
  return first === end ? Number.NaN : (first > start ? -digits : digits) / (scale || 1);
}

class ArpaParser {
  readonly #words = new WordTable();
  readonly #counts: number[] = [];
  readonly #spellings: string[] = [];
  #tables: NgramTable[] = [];
  #place: 'preamble' | 'header' | 'entries' | 'end' = 'preamble';
  #order = 0;
  #entries = 0;
  /** The start and end of each field of the line in hand. */
  readonly #bounds = new Int32Array(2 * (MOST_ORDERS + 3));
  readonly #gram = new Int32Array(MOST_ORDERS);
  /** Words are copied here, since the table would make a new view of every line. */
  #letters = new Uint8Array(256);

  read(line: Line): void {
    const fields = this.#split(line.bytes);
    if (fields === 0 || this.#place === 'end') return;
    if (this.#place === 'entries' && line.bytes[this.#bounds[0]] !== BACKSLASH) this.#readEntry(line, fields);
    else this.#readHeading(line, line.bytes.toString().trim().toLowerCase());
  }

  finish(): NgramModel {
    if (this.#place === 'preamble') throw new Damage(`it is not an ARPA file: it has no ${DATA_LINE} line`);
    if (this.#place !== 'end') throw new Damage(`the file is truncated: it has no ${END_LINE} line`);
    const words = this.#spellings;
    const [start, end] = [START_WORD, END_WORD].map((word) => words.indexOf(word));
    if (start < 0 || end < 0) throw new Damage(`its 1-grams must include ${START_WORD} and ${END_WORD}`);
    const listed = [UNKNOWN_WORD, UNKNOWN_WORD.toUpperCase()].map((word) => words.indexOf(word)).find((id) => id >= 0);
    return new NgramModel(this.#tables, {
      words,
      start,
      end,
      unknown: listed ?? this.#addWord('', MISSING_UNKNOWN, 0),
    });
  }

  #addWord(spelling: string, probability: number, backoff: number): number {
    addGram(this.#tables, Int32Array.of(this.#spellings.length), 1, probability, backoff);
    return this.#spellings.push(spelling) - 1;
  }

  #split(bytes: Buffer): number {
    const bounds = this.#bounds;
    if (bytes.length > this.#letters.length) this.#letters = new Uint8Array(2 * bytes.length);
    const letters = this.#letters;
    let filled = 0;
    for (let at = 0; at < bytes.length && filled < bounds.length; at++) {
      const start = at;
      for (; at < bytes.length && bytes[at] !== SPACE && bytes[at] !== TAB; at++) letters[at] = bytes[at];
      if (at === start) continue;
      bounds[filled++] = start;
      bounds[filled++] = at;
    }
    return filled / 2;
  }

  #readHeading(line: Line, text: string): void {
    if (this.#place === 'preamble') {
      if (text.startsWith(KENLM_BINARY_MAGIC)) throw new Damage("it is in KenLM's binary format. Give the ARPA file");
      if (text.startsWith(FORMAT_NAME)) throw new Damage('it is a compressed model.ngrams. Unpack it');
      if (text === DATA_LINE) this.#place = 'header';
      return;
    }
    if (this.#place === 'header' && !text.startsWith('\\')) {
      this.#readCount(line, text);
      return;
    }
    if (this.#place === 'header') this.#tables = this.#counts.map((ngrams) => NgramTable.empty(ngrams));
    else if (this.#entries < this.#counts[this.#order - 1]) throw this.#miscount(line, formatCount(this.#entries));
    const expected = this.#order < this.#counts.length ? sectionLine(this.#order + 1) : END_LINE;
    if (text !== expected) throw damageAt(line, `expected ${expected}`);
    this.#place = text === END_LINE ? 'end' : 'entries';
    this.#order++;
    this.#entries = 0;
  }

  #readCount(line: Line, text: string): void {
    const [, order, count] = /^ngram\s+(\d+)\s*=\s*(\d+)$/.exec(text)?.map(Number) ?? [];
    if (order !== this.#counts.length + 1)
      throw damageAt(line, `expected "ngram ${this.#counts.length + 1}=" and a count`);
    if (order > MOST_ORDERS || count > MOST_NGRAMS) {
      throw damageAt(line, `the limit is ${MOST_ORDERS} orders of ${formatCount(MOST_NGRAMS)} n-grams each`);
    }
    this.#counts.push(count);
  }

  #miscount(line: Line, found: string): Damage {
    const stated = formatCount(this.#counts[this.#order - 1]);
    return damageAt(line, `the header counts ${stated} ${this.#order}-grams, but there are ${found}`);
  }

  #readEntry(line: Line, fields: number): void {
    const order = this.#order;
    const bounds = this.#bounds;
    if (++this.#entries > this.#counts[order - 1]) throw this.#miscount(line, 'more');
    const probability = numberIn(line.bytes, bounds[0], bounds[1]);
    const backoff = fields === order + 2 ? numberIn(line.bytes, bounds[2 * order + 2], bounds[2 * order + 3]) : 0;
    if (fields <= order || fields > order + 2 || !(probability <= 0) || !Number.isFinite(probability + backoff)) {
      throw damageAt(line, `expected a log probability of 0 or less, a ${order}-gram and perhaps a backoff`);
    }
    for (let place = 0; place < order; place++) {
      const found = this.#words.find(this.#letters, bounds[2 * place + 2], bounds[2 * place + 3]);
      if ((found === ABSENT) !== (order === 1)) {
        const word = line.bytes.toString('utf8', bounds[2 * place + 2], bounds[2 * place + 3]);
        throw damageAt(line, `"${word}" is ${order === 1 ? 'twice' : 'not'} among the 1-grams`);
      }
      this.#gram[place] = this.#words.entries.values[found + 1];
    }
    if (order === 1) {
      this.#words.add([this.#addWord(line.bytes.toString('latin1', bounds[2], bounds[3]), probability, backoff)]);
    } else if (!addGram(this.#tables, this.#gram, order, probability, backoff)) {
      throw damageAt(line, `its first ${order - 1} words are not among the ${order - 1}-grams`);
    }
  }
}

export async function readArpa(file: { path: string; name: string }): Promise<NgramModel> {
  const parser = new ArpaParser();
  const stop = (damage: Damage): never => {
    throw damage;
  };
  try {
    for await (const lines of readLines(decompress(readBytes(file.path)), { skip: stop })) {
      for (const line of lines) parser.read(line);
    }
    return parser.finish();
  } catch (error) {
    throw error instanceof Damage ? new DataError(`${file.name}: ${error.message}`) : error;
  }
}
