/** A line is what lies between LF characters, and a character is a code point. */

export const LF = 0x0a;

/** Where the line that begins at `start` ends: at its LF, or at `end`. */
export function lineEnd(bytes: Uint8Array, start: number, end: number): number {
  // Buffer's search is memchr. A view keeps it from running on past `end`.
  const found = Buffer.prototype.indexOf.call(bytes.subarray(start, end), LF);
  return found < 0 ? end : start + found;
}

export function countCharacters(bytes: Uint8Array, start: number, end: number): number {
  let characters = 0;
  for (let at = start; at < end; at++) if ((bytes[at] & 0xc0) !== 0x80) characters++;
  return characters;
}
