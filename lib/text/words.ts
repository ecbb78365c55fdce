/**
 * Words for comparing texts. A word is a run of letters and digits,
 * whatever its case and accents. In scripts written without spaces, each character is a word.
 */

/** The scripts that are written without spaces between words. */
export const UNSPACED_LETTER = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

const SEPARATOR = -1;
export const ACCENT = -2;
export const UNSPACED = -3;
export const CODE_POINTS = 0x110000;

/** Each code point's plain form or class, found on first use. */
const folded = new Int32Array(CODE_POINTS);

export function plainForm(codePoint: number): number {
  folded[codePoint] ||= fold(codePoint);
  return folded[codePoint];
}

function fold(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  if (/[\p{Mn}\u00ad]/u.test(character)) return ACCENT;
  if (!/[\p{L}\p{M}\p{N}]/u.test(character)) return SEPARATOR;
  if (UNSPACED_LETTER.test(character)) return UNSPACED;
  // The way through upper case joins the letters that share a capital, such as the Turkish ı and i.
  const plain = [
    ...character
      .toUpperCase()
      .toLowerCase()
      .normalize('NFD')
      .replace(/\p{Mn}/gu, ''),
  ];
  return plain.length === 1 ? (plain[0].codePointAt(0) as number) : codePoint;
}
