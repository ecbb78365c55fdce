import type { Arguments } from '../template-calls.js';
import { joinWords, type TemplateRule, type TemplateRules } from '../template-table.js';
import { roman } from './numbers.js';

/** Dates, times, centuries and millennia. */

const MONTHS = 'janvier février mars avril mai juin juillet août septembre octobre novembre décembre'.split(' ');
const BEFORE_CHRIST = 'av. J.-C.';

function dateParts(args: Arguments): string[] {
  const whole = args.get(1);
  const yearFirst = /^(\d{4})-(\d\d)-(\d\d)$/.exec(whole);
  if (yearFirst) return yearFirst.slice(1).reverse();
  const dayFirst = /^(\d\d?)[/ -](\d\d?)[/ -](\d{3,4})$/.exec(whole);
  if (dayFirst) return dayFirst.slice(1);
  // After a date given in one piece comes a qualifier for its links, or a second date.
  if (/\S \S/.test(whole)) return [whole, '', ''];
  return [whole, args.get(2), args.get(3)];
}

function date(args: Arguments): string {
  const [day, month, year] = dateParts(args);
  return joinWords(day, MONTHS[Number(month) - 1] ?? month, year)
    .replace(/^0(?=\d )/, '')
    .replace(/^1(?= \p{L})/u, '1er')
    .replace(/(?<=^| )-(\d+)$/, `$1 ${BEFORE_CHRIST}`);
}

function time(args: Arguments): string {
  const [hours = '', minutes = '', seconds = ''] = args.list();
  const minutesUnit = minutes && (seconds || !hours) ? 'min' : '';
  return joinWords(hours && `${hours} h`, minutes, minutesUnit, seconds && `${seconds} s`);
}

function isSuffix(text: string): boolean {
  return /^(?:e|er|re|è|ème)$/.test(text);
}

function ordinal(number: string): string {
  const numeral = roman(number).toUpperCase();
  return `${numeral}${numeral === 'I' ? 'er' : 'e'}`;
}

/** One period, two (`XIX|e|XX|e`), or a span with its own link word (`XI|e|au|XIII|e`). */
function periods(noun: string, era: string, kind: 'one' | 'two' | 'span'): TemplateRule {
  return (args) => {
    const [first = '', second = '', third = '', plural] = args.list().filter((part) => part && !isSuffix(part));
    if (kind === 'one') return joinWords(ordinal(first), noun, era);
    if (kind === 'two') return joinWords(ordinal(first), 'et', ordinal(second), `${noun}s`, era);
    const link = second === '-' ? second : ` ${second} `;
    return joinWords(ordinal(first) + link + ordinal(third), plural ? `${noun}s` : noun, era);
  };
}

export const DATES: TemplateRules = {
  named: {
    'date|date-|date de naissance|date de naissance-|date de décès|date de décès-|date de mort': date,
    'date sport|date rapide|date début|date fin|dts': date,
    'date républicaine': '{*}',
    'heure|heures': time,
    'av jc|avjc|av. j.-c.|-jc': `{1} ${BEFORE_CHRIST}`,
    'ap jc|apjc|apr jc|ap. j.-c.|apr. j.-c.': '{1} apr. J.-C.',
    'vers|circa': 'vers {1}',
    siècle: periods('siècle', '', 'one'),
  },
  families: [
    [/^-?s mini-?$/i, () => periods('', '', 'one')],
    [
      /^(?!mp?$|m2$)(-?)(s|m|millénaire)(2|p)?-?$/i,
      ([, minus, letter, form]) => {
        const noun = letter.toLowerCase() === 's' ? 'siècle' : 'millénaire';
        return periods(noun, minus && BEFORE_CHRIST, form === undefined ? 'one' : form === '2' ? 'two' : 'span');
      },
    ],
  ],
};
