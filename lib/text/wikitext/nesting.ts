import { DataError } from '../../messages/errors.js';

/** MediaWiki itself expands no deeper. */
const DEEPEST_NESTING = 100;

export function checkNesting(height: number, name: string): void {
  if (height >= DEEPEST_NESTING) throw new DataError(`${name} are nested over ${DEEPEST_NESTING} deep`);
}

export interface Brackets {
  readonly name: string;
  /** Matches two opening brackets, or a run of two or more closing ones. */
  readonly pattern: RegExp;
  readonly closer: string;
}

export const TEMPLATE_BRACES: Brackets = { name: 'templates', pattern: /\{\{|\}{2,}/g, closer: '}' };
export const LINK_BRACKETS: Brackets = { name: 'links', pattern: /\[\[|\]{2,}/g, closer: ']' };

/**
 * Replaces what lies between each pair of double brackets, innermost first, in one pass.
 * A double bracket with no partner is left out, and the text around it stays.
 */
export function replacePairs(text: string, brackets: Brackets, replace: (inside: string) => string): string {
  const pattern = new RegExp(brackets.pattern);
  const outer: { before: string; height: number }[] = [];
  let current = '';
  let height = 0;
  let copied = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const run = match[0];
    current += text.slice(copied, match.index);
    copied = pattern.lastIndex;
    if (run[0] !== brackets.closer) {
      outer.push({ before: current, height });
      current = '';
      height = 0;
      continue;
    }
    if (run.length % 2 === 1) current += brackets.closer;
    for (let pairs = run.length >> 1; pairs > 0; pairs--) {
      const frame = outer.pop();
      if (!frame) break;
      checkNesting(height, brackets.name);
      current = frame.before + replace(current);
      height = Math.max(frame.height, height + 1);
    }
  }
  return outer.map((frame) => frame.before).join('') + current + text.slice(copied);
}
