import { Attribute, type Attributes } from './attributes.js';
import type { Element } from './page.js';

/** The numbers of a list's items and the columns of a table's cells, as a browser gives them. */

/** Spans reach no further than this column, which bounds the time and the separators that one cell can cost. */
const MOST_SPANNED_COLUMNS = 50;
const MOST_ROWS = 1_000_000;
const FEWEST_HEADERS = 2;

function integerOf(attributes: Attributes, attribute: Attribute): number | undefined {
  const value = attributes.get(attribute);
  return value !== undefined && /^\s*-?\d{1,6}\s*$/.test(value) ? Number(value) : undefined;
}

export class OrderedList {
  readonly #step: number;
  #next: number;
  #length = 0;
  /** A reversed list with no start counts down from its length, which is known only at its end. */
  #countsFromLength: boolean;
  readonly #waiting: Element[] = [];

  constructor(attributes: Attributes) {
    const start = integerOf(attributes, Attribute.start);
    const isReversed = attributes.has(Attribute.reversed);
    this.#step = isReversed ? -1 : 1;
    this.#countsFromLength = isReversed && start === undefined;
    this.#next = start ?? (isReversed ? 0 : 1);
  }

  add(item: Element, attributes: Attributes): void {
    const value = integerOf(attributes, Attribute.value);
    if (value !== undefined) this.#countsFromLength = false;
    if (this.#countsFromLength) this.#waiting.push(item);
    item.ordinal = value ?? this.#next;
    this.#next = item.ordinal + this.#step;
    this.#length++;
  }

  end(): void {
    for (const item of this.#waiting) item.ordinal += this.#length;
  }
}

export class Table {
  #row = 0;
  #column = 0;
  /** For each column, the first row that no cell from above reaches. */
  #freeFrom: number[] = [];
  #headers = 0;

  /** Whether its first row names its columns, as in a table of data. */
  get hasHeader(): boolean {
    return this.#headers >= FEWEST_HEADERS;
  }

  /** No cell spans from one group of rows into the next. */
  startGroup(): void {
    this.#freeFrom = [];
  }

  startRow(): void {
    this.#row++;
    this.#column = 0;
  }

  add(cell: Element, attributes: Attributes): void {
    const freeFrom = this.#freeFrom;
    while (this.#column < freeFrom.length && freeFrom[this.#column] > this.#row) this.#column++;
    const first = this.#column;
    const spanEnd = Math.min(first + Math.max(1, integerOf(attributes, Attribute.colspan) ?? 1), MOST_SPANNED_COLUMNS);
    // A span of no rows reaches the end of its group.
    const rows = (integerOf(attributes, Attribute.rowspan) ?? 1) || MOST_ROWS;
    for (let column = first; column < spanEnd; column++) freeFrom[column] = this.#row + rows;
    this.#column = Math.max(first + 1, spanEnd);
    if (this.#row <= 1 && cell.name === 'th') this.#headers++;
    cell.table = this;
    cell.ordinal = first + 1;
  }
}

/** Gives an element that has just been opened its place in its list or table. `table` is the innermost open one. */
export function assignNumber(element: Element, attributes: Attributes, table: Table | undefined): void {
  const { name } = element;
  const parent = element.parent as Element;
  if (name === 'ol') element.list = new OrderedList(attributes);
  else if (name === 'li') parent.list?.add(element, attributes);
  else if (name === 'table') element.table = new Table();
  else if (name === 'tr') table?.startRow();
  else if (name === 'td' || name === 'th') {
    element.ordinal = parent.ordinal + 1;
    table?.add(element, attributes);
    parent.ordinal = element.ordinal;
  } else table?.startGroup();
}
