import { lazy } from '../../algorithms/collections.js';

/**
 * The terms in which a language says how its text is cut into tokens. lib/kernels/assembly/quality/tokens.ts does the
 * cutting, and has a bit for each class and a number for each list, under the same names.
 */

/** Texts that list characters, and patterns that match one. */
export type Characters = readonly (string | Pick<RegExp, 'test'>)[];

export interface Classes {
  readonly LETTER: Characters;
  /** Cut off the start of a stretch between spaces. */
  readonly PREFIX: Characters;
  /** ASCII letters that are cut off the start with their apostrophe, before a letter. */
  readonly ELIDED: Characters;
  /** Cut off the end. */
  readonly SUFFIX: Characters;
  /** A final full stop is cut off after these, and after two capitals. */
  readonly BEFORE_LAST_STOP: Characters;
  /** A full stop inside is cut out between these two. */
  readonly BEFORE_INNER_STOP: Characters;
  readonly AFTER_INNER_STOP: Characters;
  /** Cut out wherever they stand. */
  readonly INFIX: Characters;
  /** Cut out between two letters, between two digits, between a digit and a letter, and between a letter and a digit. */
  readonly BETWEEN_LETTERS: Characters;
  readonly BETWEEN_DIGITS: Characters;
  readonly AFTER_DIGIT: Characters;
  readonly BEFORE_DIGIT: Characters;
  /** Between two letters, these end a token. */
  readonly ENDS_ELISION: Characters;
  /** A text with any of these is first given to `respace`. */
  readonly UNSPACED: Characters;
}

/** Words with spaces between them. An apostrophe in any but `WHOLE` stands for both the straight and the curly one. */
export interface Lists {
  /** Tokens that are never cut. */
  readonly WHOLE: string;
  /** Words that stay attached to what follows their hyphen, and the exceptions. */
  readonly FIRST_PART: string;
  readonly NOT_WHOLE: string;
  /** Words that hold a compound together, between two hyphens. */
  readonly LINK: string;
  /** Endings of up to five characters that are cut off: after a digit, after a letter, and after anything. */
  readonly UNIT: string;
  readonly CLITIC: string;
  readonly POSSESSIVE: string;
}

export interface Splitting extends Classes, Lists {
  /** Whether the first four lists match in any letter case. */
  readonly ignoresCase: boolean;
  /** Puts spaces between the words that are written without. */
  respace(text: string): string;
}

/** A pattern with a Unicode property takes milliseconds to make, so it is made only when a text is judged. */
export function oneOf(members: string): Pick<RegExp, 'test'> {
  const pattern = lazy(() => new RegExp(`[${members}]`, 'u'));
  return { test: (character) => pattern().test(character) };
}

export const LOWER = oneOf('\\p{Ll}');
export const UPPER = oneOf('\\p{Lu}');
export const CURRENCY = oneOf('\\p{Sc}');
export const DIGITS = '0123456789';
export const APOSTROPHES = "'’";

/** Unicode's white space, which differs from JavaScript's in two characters. */
const SPACE = /(?!\ufeff)[\s\x85]/;
const TERMINAL = oneOf('\\p{Sentence_Terminal}');

/** The classes that are the same in every language. */
export const FIXED_CLASSES = {
  SPACE: [SPACE],
  BLANK: [SPACE, '\ufeff'],
  TRIMMED: [/\s/],
  LOWER: [LOWER],
  UPPER: [UPPER],
  DIGIT: [DIGITS],
  CURRENCY: [CURRENCY],
  APOSTROPHE: [APOSTROPHES],
  TERMINAL: [TERMINAL],
  /** As datatrove has it. A bullet or a currency sign other than the dollar is a word there. */
  PUNCTUATION: [/[^ \da-zA-Z\xa0-\uffff]/, TERMINAL, '—–”“„’´«»…►━∶％（），：；～、「」【】《》〈〉'],
} satisfies Record<string, Characters>;

export function isAmong(character: string, characters: Characters): boolean {
  return characters.some((some) => (typeof some === 'string' ? some.includes(character) : some.test(character)));
}
