import { monthOf } from './months.js';

/** Finds a date in a short text. Forms such as 03/04/2020, which countries read differently, are left alone. */

const YEAR_FIRST = /(?<!\d)(\d{4})\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)(?!\d)|^(\d{4})(\d\d)(\d\d)(?!\d)/;
const DAY_FIRST = /(?<!\d)(\d\d?)\. ?(\d\d?)\. ?(\d{4})(?!\d)/;
/** Latin and Cyrillic letters. A class of all letters would be slow to compile. */
const LETTER = '[A-Za-zÀ-ӿ]';
const DAY_THEN_NAME = new RegExp(
  `(?<!\\d)(\\d\\d?)(?:\\.|st|nd|rd|th|er)? (?:de )?(${LETTER}{3,12})[.,]? (?:de )?(\\d{4})(?!\\d)`,
);
const NAME_THEN_DAY = new RegExp(`(?<!${LETTER})(${LETTER}{3,12})\\.? (\\d\\d?)(?:st|nd|rd|th)?,? (\\d{4})(?!\\d)`);
/** Earlier years are the placeholders of publishing systems, such as 0001 and 1970. */
const [FIRST_YEAR, LAST_YEAR] = [1971, 2099];

function isoDate(...parts: (string | number)[]): string | undefined {
  const [year, month, day] = parts.map(Number);
  const date = new Date(Date.UTC(year, month - 1, day));
  const isReal = year >= FIRST_YEAR && year <= LAST_YEAR && date.getUTCMonth() === month - 1;
  return isReal ? date.toISOString().slice(0, 10) : undefined;
}

/** As YYYY-MM-DD. The day is the one that is written, whatever the time zone. */
export function dateIn(text: string): string | undefined {
  if (!/\d{4}/.test(text)) return undefined;
  let found = YEAR_FIRST.exec(text);
  if (found) return isoDate(...found.slice(1).filter(Boolean));
  found = DAY_FIRST.exec(text);
  if (found) return isoDate(found[3], found[2], found[1]);
  found = DAY_THEN_NAME.exec(text);
  if (found) return isoDate(found[3], monthOf(found[2]), found[1]);
  found = NAME_THEN_DAY.exec(text);
  return found ? isoDate(found[3], monthOf(found[1]), found[2]) : undefined;
}
