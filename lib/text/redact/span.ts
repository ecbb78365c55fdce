/** A stretch of a text to replace. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly replacement: string;
}

/** Enough for a word such as "version" and the punctuation after it. */
const CONTEXT = 40;

/** What stands before an offset on the same line, as far as a rule may look. */
export function textBefore(text: string, start: number): string {
  const before = text.slice(Math.max(0, start - CONTEXT), start);
  return before.slice(before.lastIndexOf('\n') + 1);
}
