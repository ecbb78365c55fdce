/** Cuts raw text into words about as the French treebanks do, except that "du" and "au" stay whole. */

const LETTERS = String.raw`[\p{L}\p{M}\p{N}]+`;
const ELISION = "(?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)['’]";
const COMPOUND = String.raw`${LETTERS}(?:(?:[-'’]|(?<=\d)[.,](?=\d))${LETTERS})*`;
const WORD = new RegExp(String.raw`${ELISION}|${COMPOUND}|\.{2,}|\S`, 'giu');

/** Offsets are those of a JavaScript string. */
export function findWords(text: string): { word: string; start: number }[] {
  return Array.from(text.matchAll(WORD), (match) => ({ word: match[0], start: match.index }));
}
