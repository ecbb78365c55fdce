import { countCharacters, LF } from '../lines.js';

const MOST_BYTES_PER_CHARACTER = 4;

/** Whether the text has at least `least` characters. Its length in bytes nearly always tells. */
export function hasCharacters(bytes: Uint8Array, start: number, end: number, least: number): boolean {
  if (end - start < least) return false;
  return end - start >= least * MOST_BYTES_PER_CHARACTER || countCharacters(bytes, start, end) >= least;
}

export function withoutLineFeeds(text: Uint8Array): Uint8Array {
  const joined = new Uint8Array(text.length);
  let length = 0;
  for (let at = 0; at < text.length; at++) if (text[at] !== LF) joined[length++] = text[at];
  return joined.subarray(0, length);
}
