// biome-ignore-all lint/suspicious/noControlCharactersInRegex: control characters are what this file removes
import { LF } from '../lines.js';
import { CODE_PAGES, isContinuation, REPLACEMENT, sequenceLength, windowsCharacterFor } from './code-pages.js';
import { repairMojibake } from './mojibake.js';

/**
 * Cleans a text line by line. One pass over its bytes finds the few lines that may need it, and no other is decoded.
 * The characters removed are those that FineWeb-2 removes. Quotes, ligatures, entities and line ends stay as they are.
 */

export type Repair = 'mojibake' | 'windows-punctuation' | 'terminal-escapes' | 'control-characters';

/** Tab, line feed, form feed and carriage return stay, as do the joiners and direction marks that scripts need. */
const CONTROLS = /[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u206a-\u206f\ufeff\ufff9-\ufffc]/g;
const HIGH_CONTROLS = /[\x80-\x9f]/g;
/** A vertical tab is a word processor's line break, so the words on its two sides must stay apart. */
const BREAK_BETWEEN_WORDS = /(?<=\S)\v+(?=\S)/g;
/** ECMA-48's control sequences, its commands such as a title or a hyperlink, and the switches of charset and keypad. */
const TERMINAL_ESCAPES = /\x1b(\[[0-?]{0,64}[ -/]?[@-~]|\][^\x07\x1b]{0,4096}(\x07|\x1b\\)|[()][0B]|[=>])/g;

const STEPS: readonly [Repair, (line: string) => string][] = [
  ['terminal-escapes', (line) => line.replace(TERMINAL_ESCAPES, '')],
  ['mojibake', repairMojibake],
  ['windows-punctuation', (line) => line.replace(HIGH_CONTROLS, windowsCharacterFor)],
  ['control-characters', (line) => line.replace(BREAK_BETWEEN_WORDS, ' ').replace(CONTROLS, '')],
];

const CODES = 2 ** 16;
/** For each character, a bit for each code page in which its byte starts a UTF-8 sequence, or continues one. */
const starts = new Uint16Array(CODES);
const continues = new Uint16Array(CODES);
const isControl = new Uint8Array(CODES);
const LOST_BYTE = 1 << CODE_PAGES.length;

for (const [index, { bytes }] of CODE_PAGES.entries()) {
  for (let code = 0; code < CODES; code++) {
    if (bytes[code] === 0) continue;
    if (sequenceLength(bytes[code]) > 0) starts[code] |= 1 << index;
    if (isContinuation(bytes[code])) continues[code] |= 1 << index;
  }
}
for (let code = 0; code < CODES; code++) isControl[code] = Number(String.fromCharCode(code).search(CONTROLS) === 0);
// On a Macintosh an apostrophe starts a sequence that "é" continues, which would make most French lines suspect.
starts['’'.charCodeAt(0)] = 0;
for (const lead of 'ÃÂ') starts[lead.charCodeAt(0)] |= LOST_BYTE;
for (const code of [' '.charCodeAt(0), REPLACEMENT]) continues[code] |= LOST_BYTE;

/** The offset of the next control character, or of one that may continue a misread sequence, or -1. */
function findSuspect(bytes: Uint8Array, from: number): number {
  let started = 0;
  for (let at = from; at < bytes.length; ) {
    const start = at;
    let code = bytes[at++];
    if (code > 0x20 && code < 0x7f) {
      started = 0;
      continue;
    }
    if (code >= 0xf0) {
      at += 3;
      started = 0;
      continue;
    }
    if (code >= 0xe0) code = ((code & 0x0f) << 12) | ((bytes[at++] & 0x3f) << 6) | (bytes[at++] & 0x3f);
    else if (code >= 0xc0) code = ((code & 0x1f) << 6) | (bytes[at++] & 0x3f);
    if (isControl[code] || started & continues[code]) return start;
    started = starts[code];
  }
  return -1;
}

function cleanLine(line: string, count: (repair: Repair) => void): string {
  let text = line;
  for (const [repair, step] of STEPS) {
    const changed = step(text);
    if (changed !== text) count(repair);
    text = changed;
  }
  return text;
}

/** The cleaned text, or nothing if it is sound. `count` hears of each kind of repair once for each line. */
export function cleanText(bytes: Buffer, count: (repair: Repair) => void): string | undefined {
  const parts: string[] = [];
  let copied = 0;
  for (let suspect = findSuspect(bytes, 0); suspect >= 0; ) {
    const start = bytes.lastIndexOf(LF, suspect) + 1;
    const found = bytes.indexOf(LF, suspect);
    const end = found < 0 ? bytes.length : found;
    const line = bytes.toString('utf8', start, end);
    const cleaned = cleanLine(line, count);
    if (cleaned !== line) {
      parts.push(bytes.toString('utf8', copied, start), cleaned);
      copied = end;
    }
    suspect = findSuspect(bytes, end);
  }
  return parts.length > 0 ? parts.join('') + bytes.toString('utf8', copied) : undefined;
}
