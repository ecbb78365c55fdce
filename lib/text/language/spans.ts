import { countCharacters, isAsciiSpace, lineEnd } from '../lines.js';

const MOST_BYTES_PER_CHARACTER = 4;

/** Whether the text has at least `least` characters. Its length in bytes nearly always tells. */
export function hasCharacters(bytes: Uint8Array, start: number, end: number, least: number): boolean {
  if (end - start < least) return false;
  return end - start >= least * MOST_BYTES_PER_CHARACTER || countCharacters(bytes, start, end) >= least;
}

/** How many letters of an alphabet a character says as much as, from its first two bytes in UTF-8. */
function lettersIn(first: number, second: number): number {
  if (first < 0xe1) return (first & 0xc0) === 0x80 ? 0 : 1;
  const isHan = (first >= 0xe4 && first <= 0xe9) || (first === 0xe3 && second >= 0x90);
  if (isHan) return 3;
  const isKana = first === 0xe3 && second >= 0x81 && second <= 0x83;
  const isEthiopic = first === 0xe1 && second >= 0x88 && second <= 0x8d;
  const isHangul = (first === 0xea && second >= 0xb0) || (first >= 0xeb && first <= 0xed);
  return isKana || isEthiopic || isHangul ? 2 : 1;
}

/** Whether the text, less the spaces around it, says as much as `least` letters. A character may be a whole syllable. */
export function hasLetters(bytes: Uint8Array, start: number, end: number, least: number): boolean {
  if (end - start < least) return false;
  let first = start;
  let last = end;
  while (first < last && isAsciiSpace(bytes[first])) first++;
  while (last > first && isAsciiSpace(bytes[last - 1])) last--;
  if (last - first >= least * MOST_BYTES_PER_CHARACTER) return true;
  let letters = 0;
  for (let at = first; at < last && letters < least; at++) letters += lettersIn(bytes[at], bytes[at + 1]);
  return letters >= least;
}

/** The length that `hasLetters` goes by. */
export function countLetters(bytes: Uint8Array, start: number, end: number): number {
  let [first, last, letters] = [start, end, 0];
  while (first < last && isAsciiSpace(bytes[first])) first++;
  while (last > first && isAsciiSpace(bytes[last - 1])) last--;
  for (let at = first; at < last; at++) letters += lettersIn(bytes[at], bytes[at + 1]);
  return letters;
}

let joined = new Uint8Array(0);

/** The result is valid until the next call. */
export function withoutLineFeeds(text: Uint8Array): Uint8Array {
  if (joined.length < text.length) joined = new Uint8Array(2 * text.length);
  let length = 0;
  for (let start = 0; start < text.length; ) {
    const end = lineEnd(text, start, text.length);
    joined.set(text.subarray(start, end), length);
    length += end - start;
    start = end + 1;
  }
  return joined.subarray(0, length);
}
