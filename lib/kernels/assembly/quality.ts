/** What the quality rules measure of a text: its lines, tokens and n-grams. lib/text/quality/meter.ts drives it. */

/** Writes a character's entry in the table of quality/characters.ts. */
export declare function describe(code: u32, entry: usize): void;

export * from './quality/characters';
export { addWord, CLITIC, FIRST_PART, LINK, NOT_WHOLE, POSSESSIVE, UNIT, WHOLE } from './quality/lexicon';
export * from './quality/lines';
export * from './quality/ngrams';
export * from './quality/tokens';
