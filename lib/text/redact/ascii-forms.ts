/** Respells the digits of any script and the full-width forms in ASCII, one for one, so that every offset still holds. */

const DIGIT = /\p{Nd}/u;
/** A digit beyond the Basic Multilingual Plane takes two code units, so it is left as it is. */
const OTHER_DIGITS = /[^\P{Nd}\d\u{10000}-\u{10ffff}]/gu;
const FULL_WIDTH = /[Ａ-Ｚａ-ｚ＠．－＿（）＋／\u3000]/g;
/** Japanese is often typed with the mark of a long vowel for a hyphen. */
const DASH_IN_NUMBER = /[‐‑‒–−ーｰ](?<=\d.)(?=\d)/g;

/** Unicode gives each script's digits ten code points in a row, from 0 to 9. */
function asciiDigit(digit: string): string {
  const code = digit.charCodeAt(0);
  let zero = code;
  while (DIGIT.test(String.fromCharCode(zero - 1))) zero--;
  return String((code - zero) % 10);
}

export function withAsciiForms(text: string): string {
  return text
    .replace(OTHER_DIGITS, asciiDigit)
    .replace(FULL_WIDTH, (form) => form.normalize('NFKC'))
    .replace(DASH_IN_NUMBER, '-');
}
