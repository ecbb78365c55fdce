/** A line is what lies between LF characters, and a character is a code point. */

export const LF = 0x0a;

/** Where the line that begins at `start` ends: at its LF, or at `end`. */
export function lineEnd(bytes: Uint8Array, start: number, end: number): number {
  if (bytes[start] === LF) return start;
  // Buffer's search is memchr. A view keeps it from running on past `end`.
  const found = Buffer.prototype.indexOf.call(bytes.subarray(start, end), LF);
  return found < 0 ? end : start + found;
}

/** `lineEnd` for lines that are asked for in order. It makes no view, and remembers a line feed that lay past `end`. */
export function lineEndFinder(bytes: Uint8Array): (start: number, end: number) => number {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  let found = -1;
  return (start, end) => {
    if (found < start) found = text.indexOf(LF, start);
    if (found < 0) found = text.length;
    return Math.min(found, end);
  };
}

const SPACE = 0x20;
const FILLED = /[^\p{White_Space}\ufeff]/u;
/** The first bytes of the white space beyond ASCII, such as U+00A0 and U+3000. */
const SPACE_LEADS = [0xc2, 0xe1, 0xe2, 0xe3, 0xef];

export function isAsciiSpace(byte: number): boolean {
  return byte === SPACE || (byte >= 0x09 && byte <= 0x0d);
}

/** Whether a text holds nothing but white space. Its first byte nearly always tells. */
export function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; ) {
    if (isAsciiSpace(bytes[at])) {
      at++;
      continue;
    }
    if (!SPACE_LEADS.includes(bytes[at])) return false;
    const isPair = bytes[at] < 0xe0;
    const head = ((bytes[at] & 0x1f) << 6) | (bytes[at + 1] & 0x3f);
    if (FILLED.test(String.fromCharCode(isPair ? head : (head << 6) | (bytes[at + 2] & 0x3f)))) return false;
    at += isPair ? 2 : 3;
  }
  return true;
}

export function countCharacters(bytes: Uint8Array, start: number, end: number): number {
  let characters = 0;
  for (let at = start; at < end; at++) if ((bytes[at] & 0xc0) !== 0x80) characters++;
  return characters;
}

/** The lines of `text` that `other` lacks, in order. A line that is repeated must be there as often. */
export function linesMissingFrom(other: string, text: string): string[] {
  const unmatched = new Map<string, number>();
  for (const line of other.split('\n')) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  return text.split('\n').filter((line) => {
    const left = unmatched.get(line) ?? 0;
    if (left > 0) unmatched.set(line, left - 1);
    return left === 0;
  });
}
