/** Entities as conlleval reads them: a stray `I-X` opens one, and so does a change of type. */

export const OUTSIDE = 'O';

/** Words from `start` up to `end`. */
export interface Span {
  readonly type: string;
  readonly start: number;
  readonly end: number;
}

export function spansOf(tags: readonly string[]): Span[] {
  const spans: { type: string; start: number; end: number }[] = [];
  tags.forEach((tag, word) => {
    if (tag === OUTSIDE) return;
    const type = tag.slice(2);
    const last = spans.at(-1);
    if (tag[0] === 'I' && last?.end === word && last.type === type) last.end++;
    else spans.push({ type, start: word, end: word + 1 });
  });
  return spans;
}

/** The tags of `length` words, with a `B-` at the start of every entity. */
export function tagsOf(spans: readonly Span[], length: number): string[] {
  const tags = new Array<string>(length).fill(OUTSIDE);
  for (const { type, start, end } of spans) {
    tags.fill(`I-${type}`, start, end);
    tags[start] = `B-${type}`;
  }
  return tags;
}
