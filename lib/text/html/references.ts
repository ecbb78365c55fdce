import { decodeHTML } from 'entities/decode';

/** Decodes the character references in UTF-8. A few of them are nearly all that pages use, so each is remembered. */

const [HASH, AMPERSAND, SEMICOLON] = [0x23, 0x26, 0x3b];
/** The ASCII codes of this many characters make an exact number, which is the key. */
const LONGEST_KNOWN = 7;
const MOST_KNOWN = 10_000;
const IS_IN_NAME = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte === HASH || /[a-z\d]/i.test(String.fromCharCode(byte))),
);

const known = new Map<number, Uint8Array>();

/** `start` is that of an ampersand. */
function decodeOne(html: Buffer, start: number, end: number): Uint8Array {
  let key = end - start - 1 > LONGEST_KNOWN ? -1 : 0;
  for (let at = start + 1; at < end && key >= 0; at++) key = key * 2 ** 7 + html[at];
  let bytes = known.get(key);
  if (bytes) return bytes;
  bytes = new TextEncoder().encode(decodeHTML(html.toString('latin1', start, end)));
  if (key >= 0 && known.size < MOST_KNOWN) known.set(key, bytes);
  return bytes;
}

/** Gives how many bytes it wrote. A few references grow, so `output` must have twice the room of the text. */
export function decodeReferences(html: Buffer, start: number, end: number, output: Buffer): number {
  let length = 0;
  for (let at = start; at < end; ) {
    if (html[at] !== AMPERSAND) {
      output[length++] = html[at++];
      continue;
    }
    const first = at++;
    while (at < end && IS_IN_NAME[html[at]]) at++;
    if (at < end && html[at] === SEMICOLON) at++;
    const bytes = decodeOne(html, first, at);
    for (let byte = 0; byte < bytes.length; byte++) output[length++] = bytes[byte];
  }
  return length;
}
