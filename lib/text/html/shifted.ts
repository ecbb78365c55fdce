import { superscript } from '../wikitext/formulas.js';

/** Writes the text of a `<sup>` or a `<sub>` so that it does not read as more digits of the number before it. */

const SUBSCRIPTS = '₀₁₂₃₄₅₆₇₈₉';
const STARTS_AS_NUMBER = /^[-−+.,]?\d/;

/** The 2 of H2O stays as it is, since that is how people type it. */
function subscript(text: string, before: string): string {
  if (!/^\d+$/.test(text) || /[A-Za-z)\]]/.test(before)) return text;
  return text.replace(/\d/g, (digit) => SUBSCRIPTS[Number(digit)]);
}

/** `before` is the character that the text follows. What has no small characters is written as in `10^(0.5)`. */
export function shifted(text: string, before: string, isRaised: boolean): string {
  const words = text.trimStart().replace(/^–/, '−');
  const small = isRaised ? superscript(words) : subscript(words, before);
  if (small !== words) return text.slice(0, text.length - words.length) + small;
  return /\d/.test(before) && STARTS_AS_NUMBER.test(text) ? `${isRaised ? '^' : '_'}(${text})` : text;
}
