import { spells } from './spelling.js';

/** The attributes that matter here. Most values are never read, so each is kept as a range of the page's bytes. */

export enum Attribute {
  class,
  id,
  role,
  style,
  href,
  hidden,
  'aria-hidden',
  itemprop,
  itemtype,
  name,
  property,
  content,
  datetime,
  type,
  start,
  reversed,
  value,
  colspan,
  rowspan,
}

const NAMES = Object.values(Attribute).filter((name) => typeof name === 'string');
const LONGEST_VALUE = 1000;
const SLOTS = 256;

/** It ignores case, and no two of the names share a slot. */
function slotOf(first: number, last: number, length: number): number {
  return ((first & 31) * 7 + (last & 31) * 3 + length * 32) % SLOTS;
}

const BY_SLOT = new Int8Array(SLOTS).fill(-1);
NAMES.forEach((name, attribute) => {
  BY_SLOT[slotOf(name.charCodeAt(0), name.charCodeAt(name.length - 1), name.length)] = attribute;
});

/** The attribute whose name is written here, or -1. */
export function attributeAt(html: Buffer, start: number, end: number): number {
  const attribute = BY_SLOT[slotOf(html[start], html[end - 1], end - start)];
  return attribute >= 0 && spells(html, start, end, NAMES[attribute]) ? attribute : -1;
}

export function setOf(...attributes: Attribute[]): number {
  return attributes.reduce((set, attribute) => set | (1 << attribute), 0);
}

/** Those of one start tag. The next tag uses the same object. */
export class Attributes {
  #present = 0;
  readonly starts = new Int32Array(NAMES.length);
  readonly ends = new Int32Array(NAMES.length);

  constructor(readonly html: Buffer) {}

  clear(): void {
    this.#present = 0;
  }

  set(attribute: Attribute, start: number, end: number): void {
    this.#present |= 1 << attribute;
    this.starts[attribute] = start;
    this.ends[attribute] = Math.min(end, start + LONGEST_VALUE);
  }

  has(attribute: Attribute): boolean {
    return (this.#present & (1 << attribute)) !== 0;
  }

  /** `set` comes from `setOf`. */
  hasAny(set: number): boolean {
    return (this.#present & set) !== 0;
  }

  /** Each character of the value is one byte, and character references are as written. */
  get(attribute: Attribute): string | undefined {
    return this.has(attribute) ? this.html.toString('latin1', this.starts[attribute], this.ends[attribute]) : undefined;
  }

  /** In any case. */
  equals(attribute: Attribute, value: string): boolean {
    return this.has(attribute) && spells(this.html, this.starts[attribute], this.ends[attribute], value);
  }
}
