import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { expand } from 'brace-expansion';
import picomatch from 'picomatch';
import { UsageError } from '../../lib/messages/errors.js';
import { formatCount } from '../../lib/messages/units.js';

/** The syntax of `files`: braces, globs and `!pattern`. */

export interface Pattern {
  readonly text: string;
  /** What it is relative to. */
  readonly folder: string;
}

const MOST_BRACE_MEMBERS = 100_000;
export const WILDCARD = /(?<!\\)(?:[*?[]|[@+!]\(|\([^()]*\|)/;
/** A glob would take these for a group, as a regular expression does. */
const PLAIN_PARENTHESES = /(?<![\\@+!?*])\(([^()|]*)\)/g;

export function kindAt(path: string): 'file' | 'folder' | 'other' | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other';
  } catch {
    return undefined;
  }
}

/** The patterns that its braces stand for. A name that exists stands for itself. */
export function membersOf({ text, folder }: Pattern): string[] {
  if (!text.includes('{') || kindAt(resolve(folder, text))) return [text];
  const members = expand(text, { max: MOST_BRACE_MEMBERS + 1, maxLength: Infinity, maxSteps: Infinity });
  if (members.length <= MOST_BRACE_MEMBERS) return members;
  throw new UsageError(
    `the braces of ${text} pass the limit of ${formatCount(MOST_BRACE_MEMBERS)} names. Use * instead.`,
  );
}

/** Cuts off the folders at the start of a glob. One that exists is taken as it is spelt, whatever signs it holds. */
export function splitGlob({ text, folder }: Pattern): { base: string; rest: string } {
  const steps = text.replace(/\/+$/, '').split('/');
  let base = text.startsWith('/') ? '/' : folder;
  for (; steps.length > 1; steps.shift()) {
    if (kindAt(resolve(base, steps[0]))) base = resolve(base, steps[0]);
    else if (WILDCARD.test(steps[0])) break;
    else base = resolve(base, unescaped(steps[0]));
  }
  return { base, rest: withPlainParentheses(steps.join('/')) };
}

export function withPlainParentheses(glob: string): string {
  return glob.replace(PLAIN_PARENTHESES, '\\($1\\)');
}

export function unescaped(text: string): string {
  return text.replace(/\\(.)/g, '$1');
}

export function isExclusion({ text, folder }: Pattern): boolean {
  return /^!(?!\()/.test(text) && !kindAt(resolve(folder, text));
}

/** Whether a `!pattern` covers a path. One with no folder in it, or that begins with `**`, holds in every folder. */
export function exclusionOf({ text, folder }: Pattern): (path: string) => boolean {
  const tests = membersOf({ text: text.slice(1), folder }).map((member) => {
    const { base, rest } = splitGlob({ text: member, folder });
    const named = resolve(folder, member);
    const isAnywhere = member.startsWith('**/');
    const prefix = isAnywhere || base === '/' ? '/' : `${base}/`;
    const matches = picomatch([rest, `${rest}/**`], { dot: true, nobrace: true });
    const matchesName = picomatch(rest, { dot: true, nobrace: true });
    const isSpelt = WILDCARD.test(member) && kindAt(named) !== undefined;
    return (path: string): boolean => {
      if (path === named || path.startsWith(`${named}/`)) return true;
      if (isSpelt) return false;
      if (!member.includes('/')) return matchesName(basename(path));
      return path.startsWith(prefix) && matches(path.slice(prefix.length));
    };
  });
  return (path) => tests.some((test) => test(path));
}
