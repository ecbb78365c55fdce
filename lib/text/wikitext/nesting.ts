import { DataError } from '../../messages/errors.js';

/** MediaWiki itself expands no deeper. */
const DEEPEST_NESTING = 100;

export function checkNesting(height: number, name: string): void {
  if (height >= DEEPEST_NESTING) throw new DataError(`${name} are nested over ${DEEPEST_NESTING} deep`);
}

export interface Brackets {
  readonly name: string;
  readonly opener: string;
  readonly closer: string;
}

export const TEMPLATE_BRACES: Brackets = { name: 'templates', opener: '{{', closer: '}}' };
export const LINK_BRACKETS: Brackets = { name: 'links', opener: '[[', closer: ']]' };

/** Where `part` is next found, or else the end of the text. */
function nextOf(text: string, part: string, from: number): number {
  const at = text.indexOf(part, from);
  return at < 0 ? text.length : at;
}

/**
 * Replaces what lies between each pair of double brackets, innermost first, in one pass.
 * A double bracket with no partner is left out, and the text around it stays.
 */
export function replacePairs(text: string, brackets: Brackets, replace: (inside: string) => string): string {
  const { opener, closer } = brackets;
  const outer: { before: string; height: number }[] = [];
  let current = '';
  let height = 0;
  let copied = 0;
  let opening = nextOf(text, opener, 0);
  let closing = nextOf(text, closer, 0);
  while (opening !== closing) {
    if (opening < closing) {
      outer.push({ before: current + text.slice(copied, opening), height });
      current = '';
      height = 0;
      copied = opening + opener.length;
      opening = nextOf(text, opener, copied);
      continue;
    }
    let end = closing + closer.length;
    while (end < text.length && text[end] === closer[0]) end++;
    // Of an odd run of closing brackets, the first belongs to the text.
    current += text.slice(copied, closing + ((end - closing) % 2));
    for (let pairs = (end - closing) >> 1; pairs > 0; pairs--) {
      const frame = outer.pop();
      if (!frame) break;
      checkNesting(height, brackets.name);
      current = frame.before + replace(current);
      height = Math.max(frame.height, height + 1);
    }
    copied = end;
    closing = nextOf(text, closer, end);
  }
  return outer.map((frame) => frame.before).join('') + current + text.slice(copied);
}
