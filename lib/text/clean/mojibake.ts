import { CODE_PAGES, type CodePage, isContinuation, REPLACEMENT, sequenceLength, WESTERN } from './code-pages.js';
import { oddnessOf } from './oddness.js';

/**
 * Repairs UTF-8 that was read in a code page, as "Ã©" for "é". Sound text too may spell valid UTF-8, as "É»" does,
 * so a repair is made only where it leaves the text clearly less odd.
 */

const SPACE = 0x20;
const NO_BREAK_SPACE = 0xa0;
/** The least code point that takes so many bytes. */
const LEAST_CODE_POINTS = [0, 0, 0x80, 0x800, 0x10000];
const LAST_CODE_POINT = 0x10ffff;
const LEAST_WESTERN_GAIN = 2;
/** The other code pages are far rarer, so they need more evidence. */
const LEAST_OTHER_GAIN = 3;
const CONTEXT = 2;
const MOST_MISREADINGS = 4;
/** The Portuguese words that go on after an "à". */
const AFTER_GRAVE_A = /^(s|quel[ae]s?|quilo)\b/;
const OPENING_QUOTE = /[«“„「]\s?$/;
const CLOSING_QUOTE = /^\s?[»”“」]/;
/** A diameter or a factor, as in "Ø½" and "×¾", whose two characters spell an Arabic or a Hebrew one. */
const MEASURE = /^[Ø×][¼½¾±°¹²³]$/;
const ARABIC_OR_HEBREW = /[\u0590-\u06ff]/;

/** Neighbouring characters from `start` to `end` whose bytes are the UTF-8 of `text`. */
interface Run {
  readonly start: number;
  end: number;
  text: string;
}

/**
 * The character that the bytes from `start` spell. If `mendsLosses`, a space may stand for the byte of a no-break
 * space, and U+FFFD for a byte that the code page lacks, in which case the character is lost too.
 */
function characterAt(line: string, start: number, { bytes }: CodePage, mendsLosses: boolean): string | undefined {
  const lead = bytes[line.charCodeAt(start)];
  const length = sequenceLength(lead);
  if (length === 0 || start + length > line.length) return undefined;
  let codePoint = lead & (0x7f >> length);
  let isLost = false;
  for (let at = start + 1; at < start + length; at++) {
    const code = line.charCodeAt(at);
    const byte = mendsLosses && code === SPACE ? NO_BREAK_SPACE : bytes[code];
    if (mendsLosses && code === REPLACEMENT) isLost = true;
    else if (!isContinuation(byte)) return undefined;
    codePoint = (codePoint << 6) | (byte & 0x3f);
  }
  if (isLost) return '\ufffd';
  return codePoint < LEAST_CODE_POINTS[length] || codePoint > LAST_CODE_POINT
    ? undefined
    : String.fromCodePoint(codePoint);
}

/** Where the no-break space of "à" became a space, it may have merged with the space that followed. */
function hasLostSpace(line: string, start: number): boolean {
  if (!line.startsWith('Ã ', start)) return false;
  const after = line.slice(start + 2, start + 10);
  return /^[^\s.,;:!?)]/.test(after) && !AFTER_GRAVE_A.test(after);
}

/** The runs of a line. If `isWhole`, there are none unless they take in every character beyond ASCII. */
function runsOf(line: string, codePage: CodePage, isWhole: boolean): Run[] {
  const runs: Run[] = [];
  for (let at = 0; at < line.length; at++) {
    if (line.charCodeAt(at) < 0x80) continue;
    const mendsLosses = isWhole || 'ÃÂ'.includes(line[at]) || line.startsWith('â€', at);
    const character = characterAt(line, at, codePage, mendsLosses && codePage === WESTERN);
    if (character === undefined && isWhole) return [];
    if (character === undefined) continue;
    if (runs.at(-1)?.end !== at) runs.push({ start: at, end: at, text: '' });
    const run = runs[runs.length - 1];
    run.text += hasLostSpace(line, at) ? `${character} ` : character;
    run.end += sequenceLength(codePage.bytes[line.charCodeAt(at)]);
    at = run.end - 1;
  }
  const isMeasure = ({ start, end }: Run): boolean => MEASURE.test(line.slice(start, end));
  const hasSuchWords = runs.some((run) => ARABIC_OR_HEBREW.test(run.text) && !isMeasure(run));
  // Some programs encode the halves of an emoji one by one. A pair joins by itself, and a lone half is no text.
  const sound = runs.filter((run) => !/\p{Cs}/u.test(run.text) && (hasSuchWords || !isMeasure(run)));
  return isWhole && sound.length < runs.length ? [] : sound;
}

function withRuns(line: string, runs: readonly Run[]): string {
  const parts = runs.map(({ start, text }, at) => line.slice(runs[at - 1]?.end ?? 0, start) + text);
  return parts.join('') + line.slice(runs.at(-1)?.end ?? 0);
}

/** Text that was misread twice is still odd after one repair, so it is judged as it will be after all of them. */
function finalOddnessOf(text: string): number {
  const runs = runsOf(text, WESTERN, true);
  return Math.min(oddnessOf(text), runs.length > 0 ? finalOddnessOf(withRuns(text, runs)) : Infinity);
}

/** A line that was misread as a whole. Its clear cases then vouch for its doubtful ones. */
function repairWhole(line: string): string | undefined {
  let best: string | undefined;
  let bestGain = 0;
  let oddness: number | undefined;
  for (const codePage of CODE_PAGES) {
    const runs = runsOf(line, codePage, true);
    if (runs.length === 0) continue;
    const repaired = withRuns(line, runs);
    oddness ??= oddnessOf(line);
    const gain = oddness - finalOddnessOf(repaired);
    if (gain < (codePage === WESTERN ? LEAST_WESTERN_GAIN : LEAST_OTHER_GAIN) || gain <= bestGain) continue;
    if (codePage === WESTERN) return repaired;
    best = repaired;
    bestGain = gain;
  }
  return best;
}

function gainOf({ start, end, text }: Run, line: string): number {
  const [before, after] = [line.slice(Math.max(0, start - CONTEXT), start), line.slice(end, end + CONTEXT)];
  const written = line.slice(start, end);
  // "Ã" is a word in Guarani and Yanomami, where it starts a sentence or stands among capitals.
  if (written === 'Ã ' && !/[\p{Ll}\d,]/u.test(before)) return 0;
  // A text about charsets shows a misread letter in quotation marks.
  if (text.length === 1 && OPENING_QUOTE.test(before) && CLOSING_QUOTE.test(after)) return 0;
  return oddnessOf(before + written + after) - oddnessOf(before + text + after);
}

/** A line that also has sound characters beyond ASCII. A run must then be clear by itself, or be long and beside a clear one. */
function repairParts(line: string): string | undefined {
  const runs = runsOf(line, WESTERN, false).map((run) => ({ ...run, gain: gainOf(run, line) }));
  if (!runs.some(({ gain }) => gain >= LEAST_WESTERN_GAIN)) return undefined;
  const isLong = ({ text }: Run): boolean => text.trimEnd().length > 1;
  return withRuns(
    line,
    runs.filter((run) => run.gain >= (isLong(run) ? 0 : LEAST_WESTERN_GAIN)),
  );
}

export function repairMojibake(line: string): string {
  let text = line;
  for (let round = 0; round < MOST_MISREADINGS; round++) {
    const repaired = repairWhole(text) ?? repairParts(text);
    if (repaired === undefined) break;
    text = repaired;
  }
  return text;
}
