import { countCharacters, isAsciiSpace, isBlank, lineEnd } from '../lines.js';

/** A text's lines, which end at LF or CRLF. One of white space counts as empty. */

export interface Line {
  readonly start: number;
  readonly end: number;
  readonly characters: number;
}

export interface Repeats {
  readonly count: number;
  readonly characters: number;
}

const CR = 0x0d;
/** Enough for a character, or for three full stops. */
const EDGE_BYTES = 4;

export function linesOf(bytes: Buffer): Line[] {
  const lines: Line[] = [];
  for (let start = 0; start <= bytes.length; ) {
    const stop = lineEnd(bytes, start, bytes.length);
    const end = isBlank(bytes, start, stop) ? start : stop - Number(stop < bytes.length && bytes[stop - 1] === CR);
    lines.push({ start, end, characters: countCharacters(bytes, start, end) });
    start = stop + 1;
  }
  return lines;
}

export function textOf(bytes: Buffer, { start, end }: Line): string {
  return bytes.toString('utf8', start, end);
}

/** Its last few characters. The first of them may be garbled. */
export function endingOf(bytes: Buffer, { start, end }: Line): string {
  return bytes.toString('utf8', Math.max(start, end - EDGE_BYTES), end);
}

function mayBeSpace(byte: number): boolean {
  return isAsciiSpace(byte) || byte >= 0x80;
}

/** These two give enough of a line, without the white space around it, to tell how it starts or ends. */
export function trimmedStart(bytes: Buffer, line: Line): string {
  return line.end > line.start && !mayBeSpace(bytes[line.start])
    ? String.fromCharCode(bytes[line.start])
    : textOf(bytes, line).trimStart();
}

export function trimmedEnd(bytes: Buffer, line: Line): string {
  return mayBeSpace(bytes[line.end - 1]) ? textOf(bytes, line).trimEnd() : endingOf(bytes, line);
}

/** The occurrences after the first. Only lines that are as long as another need their text compared. */
export function repeatedLines(bytes: Buffer, lines: readonly Line[]): Repeats {
  const ofLength = new Map<number, number>();
  for (const { start, end } of lines) ofLength.set(end - start, (ofLength.get(end - start) ?? 0) + 1);
  const seen = new Set<string>();
  const repeats = { count: 0, characters: 0 };
  for (const { start, end, characters } of lines) {
    if (ofLength.get(end - start) === 1 || seen.size < seen.add(bytes.toString('latin1', start, end)).size) continue;
    repeats.count++;
    repeats.characters += characters;
  }
  return repeats;
}

/** Occurrences do not overlap. */
export function occurrences(bytes: Buffer, sought: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(sought); at >= 0; at = bytes.indexOf(sought, at + sought.length)) count++;
  return count;
}
