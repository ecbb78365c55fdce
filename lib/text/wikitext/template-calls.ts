import { replacePairs, TEMPLATE_BRACES } from './nesting.js';

/**
 * Templates are first set aside behind numbered marks, and read only if their mark is still there once tables, lists
 * and captions are gone. The marks use two of Unicode's noncharacters.
 */

export const MARK = /\uFDD0(\d+)\uFDD1/g;
const MARK_CHARACTERS = /[\uFDD0\uFDD1]/g;

/** The text with a mark for each template, and what lies between each one's braces, with marks in turn. */
export function setTemplatesAside(text: string): { marked: string; calls: string[] } {
  const calls: string[] = [];
  const mark = (inside: string): string => `\uFDD0${calls.push(inside) - 1}\uFDD1`;
  return { marked: replacePairs(text.replace(MARK_CHARACTERS, ''), TEMPLATE_BRACES, mark), calls };
}

/** The arguments of one use of a template. Each is turned into prose when first asked for. */
export class Arguments {
  readonly #raw = new Map<string, string>();
  readonly #prose = new Map<string, string>();

  constructor(
    parts: readonly string[],
    private readonly toProse: (wikitext: string) => string,
  ) {
    let position = 0;
    for (const part of parts) {
      const equals = part.indexOf('=');
      const key = equals < 0 ? String(++position) : part.slice(0, equals).trim();
      this.#raw.set(key, part.slice(equals + 1).trim());
    }
  }

  /** The first of these arguments that is not empty. */
  get(...keys: (string | number)[]): string {
    for (const key of keys.map(String)) {
      const prose = this.#prose.get(key) ?? this.toProse(this.#raw.get(key) ?? '');
      this.#prose.set(key, prose);
      if (prose !== '') return prose;
    }
    return '';
  }

  /** The numbered arguments, empty ones included. */
  list(): string[] {
    const values: string[] = [];
    while (this.#raw.has(String(values.length + 1))) values.push(this.get(values.length + 1));
    return values;
  }
}
