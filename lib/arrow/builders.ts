import type { Ragged } from './columns.js';

type Growing = Uint8Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

/** A typed array that grows. A hot loop may `reserve`, then write to `values` and advance `length` itself. */
export class NumberBuilder<Values extends Growing> {
  values: Values;
  length = 0;

  constructor(
    private readonly ArrayType: new (length: number) => Values,
    capacity = 256,
  ) {
    this.values = new ArrayType(capacity);
  }

  reserve(extra: number): void {
    if (this.length + extra <= this.values.length) return;
    const grown = new this.ArrayType(Math.max(this.length + extra, 2 * this.values.length));
    grown.set(this.values.subarray(0, this.length));
    this.values = grown;
  }

  push(value: number): void {
    if (this.length === this.values.length) this.reserve(1);
    this.values[this.length++] = value;
  }

  append(values: ArrayLike<number>): void {
    this.reserve(values.length);
    this.values.set(values, this.length);
    this.length += values.length;
  }

  toArray(): Values {
    return this.values.subarray(0, this.length) as Values;
  }
}

/** Builds a list column: push or append a row's values, then end the row. */
export class ListBuilder<Values extends Growing> extends NumberBuilder<Values> {
  readonly #offsets = new NumberBuilder(Int32Array);

  constructor(ArrayType: new (length: number) => Values, capacity?: number) {
    super(ArrayType, capacity);
    this.#offsets.push(0);
  }

  get rows(): number {
    return this.#offsets.length - 1;
  }

  /** How many values the unfinished row has. */
  get rowLength(): number {
    return this.length - this.#offsets.values[this.rows];
  }

  endRow(): void {
    this.#offsets.push(this.length);
  }

  addRow(values: ArrayLike<number>): void {
    this.append(values);
    this.endRow();
  }

  /** Starts again in the same memory, so a column that was taken from it is no longer valid. */
  clear(): void {
    this.length = 0;
    this.#offsets.length = 1;
  }

  toColumn(): Ragged<Values> {
    return { values: this.toArray(), offsets: this.#offsets.toArray() };
  }
}

const encoder = new TextEncoder();
const MOST_BYTES_PER_UTF16_UNIT = 3;

export class TextBuilder extends ListBuilder<Uint8Array> {
  constructor(capacity?: number) {
    super(Uint8Array, capacity);
  }

  appendString(text: string): void {
    this.reserve(text.length * MOST_BYTES_PER_UTF16_UNIT);
    this.length += encoder.encodeInto(text, this.values.subarray(this.length)).written;
  }

  addString(text: string): void {
    this.appendString(text);
    this.endRow();
  }
}
