import type { Span } from './span.js';

/** International bank account numbers, by ISO 13616: the country's length, and check digits that must be right. */

const REPLACEMENT = 'XX00 0000 0000 0000';
const COUNTRIES_BY_LENGTH = {
  15: 'NO',
  16: 'BE',
  18: 'DK FI FK FO GL NL SD',
  19: 'MK SI',
  20: 'AT BA EE KZ LT LU MN XK',
  21: 'CH HR LI LV',
  22: 'BG BH CR DE GB GE IE ME RS VA',
  23: 'AE GI IL IQ OM SO TL',
  24: 'AD CZ ES MD PK RO SA SE SK TN VG',
  25: 'LY PT ST',
  26: 'IS TR',
  27: 'BI DJ FR GR IT MC MR SM',
  28: 'AL AZ BY CY DO GT HN HU LB NI PL SV',
  29: 'BR EG PS QA UA',
  30: 'JO KW MU YE',
  31: 'MT SC',
  32: 'LC',
  33: 'RU',
};
const SEPARATOR = '[ \u00a0\u202f-]?';
const ACCOUNTS = Object.entries(COUNTRIES_BY_LENGTH).map(
  ([length, countries]) =>
    `(?:${countries.replaceAll(' ', '|')}) ?\\d\\d(?:${SEPARATOR}[a-z\\d]){${Number(length) - 4}}`,
);
const IBAN = new RegExp(`(?:\\b|(?<=IBAN))(?=[a-z]{2} ?\\d\\d)(?:${ACCOUNTS.join('|')})(?![a-z\\d])`, 'gi');

/** One phrase in 97 such as "de 12 milliards sur lequel" has the right check digits. */
function isProse(written: string): boolean {
  return /^[A-Za-z][a-z] /.test(written) || written.replace(/[^a-z]/g, '').length > written.replace(/\D/g, '').length;
}

function hasRightCheckDigits(written: string): boolean {
  const iban = written.replace(/[^a-z\d]/gi, '');
  let remainder = 0;
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = Number.parseInt(character, 36);
    remainder = (remainder * (value < 10 ? 10 : 100) + value) % 97;
  }
  return remainder === 1;
}

export function* findIbans(text: string): Generator<Span> {
  for (const { 0: iban, index: start } of text.matchAll(IBAN))
    if (!isProse(iban) && hasRightCheckDigits(iban))
      yield { start, end: start + iban.length, replacement: REPLACEMENT };
}
