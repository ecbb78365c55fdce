/** Finds a date in a short text. Forms such as 03/04/2020, which countries read differently, are left alone. */

const YEAR_FIRST = /(?<!\d)(\d{4})\s?[-/.年년]\s?(\d\d?)\s?[-/.月월]\s?(\d\d?)(?!\d)|^(\d{4})(\d\d)(\d\d)(?!\d)/;
const DAY_FIRST = /(?<!\d)(\d\d?)\. ?(\d\d?)\. ?(\d{4})(?!\d)/;
const DAY_THEN_NAME = /(?<!\d)(\d\d?)(?:\.|st|nd|rd|th|er)? (?:de )?(\p{L}{3,12})[.,]? (?:de )?(\d{4})(?!\d)/u;
const NAME_THEN_DAY = /(?<!\p{L})(\p{L}{3,12})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})(?!\d)/u;
const MONTH_LANGUAGES = ['en', 'fr', 'de', 'es', 'pt', 'it', 'nl', 'pl', 'ru', 'tr', 'sv', 'id'];
/** Earlier years are the placeholders of publishing systems, such as 0001 and 1970. */
const [FIRST_YEAR, LAST_YEAR] = [1971, 2099];

let months: Map<string, number> | undefined;

function monthNames(): Map<string, number> {
  const names = new Map<string, number>();
  for (const language of MONTH_LANGUAGES) {
    for (const style of ['long', 'short'] as const) {
      const format = new Intl.DateTimeFormat(language, { day: 'numeric', month: style, timeZone: 'UTC' });
      for (let month = 1; month <= 12; month++) {
        const name = format.formatToParts(Date.UTC(2001, month - 1)).find(({ type }) => type === 'month')?.value ?? '';
        names.set(name.toLowerCase().replace('.', ''), month);
      }
    }
  }
  return names;
}

function monthOf(name: string): number {
  months ??= monthNames();
  return months.get(name.toLowerCase()) ?? 0;
}

function isoDate(...parts: (string | number)[]): string | undefined {
  const [year, month, day] = parts.map(Number);
  const date = new Date(Date.UTC(year, month - 1, day));
  const isReal = year >= FIRST_YEAR && year <= LAST_YEAR && date.getUTCMonth() === month - 1;
  return isReal ? date.toISOString().slice(0, 10) : undefined;
}

/** As YYYY-MM-DD. The day is the one that is written, whatever the time zone. */
export function dateIn(text: string): string | undefined {
  let found = YEAR_FIRST.exec(text);
  if (found) return isoDate(...found.slice(1).filter(Boolean));
  found = DAY_FIRST.exec(text);
  if (found) return isoDate(found[3], found[2], found[1]);
  found = DAY_THEN_NAME.exec(text);
  if (found) return isoDate(found[3], monthOf(found[2]), found[1]);
  found = NAME_THEN_DAY.exec(text);
  return found ? isoDate(found[3], monthOf(found[1]), found[2]) : undefined;
}
