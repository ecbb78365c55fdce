import type { Step } from '../description.js';

/** The pre-tokenizers that lib/kernels/assembly/bpe/words.ts runs on bytes, with no regular expression. */

const GPT_2 = 0;
const GPT_4 = 1;

/** The kernel's variables of these names. */
export type Scanner = { readonly pattern: number; readonly mostDigits: number };

/** For any other pre-tokenizer, the kernel is given words that each end in `WORD_END`. */
export const ALREADY_CUT: Scanner = { pattern: 2, mostDigits: 0 };
export const WORD_END = 0xff;

const GPT_2_REGEX = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;

function gpt4Regex(digits: string): string {
  return String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|${digits}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
}

const SCANNERS = new Map<unknown, Scanner>([
  [GPT_2_REGEX, { pattern: GPT_2, mostDigits: 0 }],
  [gpt4Regex(String.raw`\p{N}{1,3}`), { pattern: GPT_4, mostDigits: 3 }],
  [gpt4Regex(String.raw`\p{N}`), { pattern: GPT_4, mostDigits: 1 }],
]);

/** The last of the steps is ByteLevel. */
export function scannerOf(steps: readonly Step[]): Scanner | undefined {
  const [first, byteLevel] = steps;
  if (!byteLevel) return first.use_regex === false ? undefined : SCANNERS.get(GPT_2_REGEX);
  if (steps.length > 2 || byteLevel.add_prefix_space) return undefined;
  if (byteLevel.use_regex !== false)
    return first.type === 'Digits' && first.individual_digits ? { pattern: GPT_2, mostDigits: 1 } : undefined;
  // These patterns match all of any text, so keeping only the matches is the same as isolating them.
  const keepsMatches = first.behavior === 'Isolated' || (first.behavior === 'Removed' && first.invert);
  return first.type === 'Split' && keepsMatches ? SCANNERS.get((first.pattern as Step | undefined)?.Regex) : undefined;
}

/** In the order of the kernel's numbers for them, from 1. Any other character is a sign. */
const CLASSES = [/\p{L}/u, /\p{N}/u, /\p{White_Space}/u];
/** The planes beyond the fourth have none of those classes. */
const CLASSED_CODE_POINTS = 0x40000;

let classTable: Uint8Array | undefined;

/** The class of each code point. */
export function characterClasses(): Uint8Array {
  classTable ??= new Uint8Array(CLASSED_CODE_POINTS).map((_, code) => {
    const character = String.fromCodePoint(code);
    return CLASSES.findIndex((members) => members.test(character)) + 1;
  });
  return classTable;
}
