import { DataError, messageOf } from '../../errors.js';
import type { Chunks } from '../../io/byte-reader.js';
import { Damage } from '../../io/damage.js';
import type { Tally } from '../documents.js';
import { readLines } from '../text-lines.js';
import { MOST_WORDS } from './sentence.js';

export interface Line {
  readonly number: number;
  readonly text: string;
}

/** Enough to tell a table's separator and columns. */
const SAMPLE_LINES = 200;

/** The lines of a dataset, read once, with errors that name the file and the line. */
export class DatasetFile {
  readonly #rest: AsyncGenerator<Line>;
  readonly #first: Line[] = [];

  constructor(
    private readonly name: string,
    content: Chunks,
    readonly counts: Omit<Tally, 'skip'>,
  ) {
    this.#rest = this.#read(content);
  }

  async *#read(content: Chunks): AsyncGenerator<Line> {
    const skip = (damage: Damage): never => {
      throw damage;
    };
    try {
      for await (const lines of readLines(content, { skip })) {
        for (const { number, bytes } of lines) yield { number, text: bytes.toString() };
      }
    } catch (error) {
      throw error instanceof Damage ? new DataError(`${this.name}: ${error.message}`) : error;
    }
  }

  /** Looks ahead: `lines` gives these again. */
  async firstLines(): Promise<readonly Line[]> {
    while (this.#first.length < SAMPLE_LINES) {
      const { done, value } = await this.#rest.next();
      if (done) break;
      this.#first.push(value);
    }
    return this.#first;
  }

  async *lines(): AsyncGenerator<Line> {
    yield* this.#first;
    yield* this.#rest;
  }

  /** Reads the file as JSON Lines. */
  async *objects(): AsyncGenerator<{ line: number; object: object }> {
    for await (const { number, text } of this.lines()) {
      if (text.trim() === '') continue;
      let object: object | undefined;
      try {
        object = JSON.parse(text);
      } catch (error) {
        this.fail(number, `expected a JSON object on each line (${messageOf(error)})`);
      }
      if (!(object instanceof Object) || Array.isArray(object))
        this.fail(number, 'expected a JSON object on each line');
      yield { line: number, object };
    }
  }

  fail(line: number, cause: string): never {
    throw new DataError(`${this.name}: line ${line}: ${cause}`);
  }

  checkLength(line: number, words: number): void {
    if (words > MOST_WORDS) this.fail(line, `the sentence passes ${MOST_WORDS} words. Are sentence breaks missing?`);
  }
}
