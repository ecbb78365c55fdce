import { type Span, textBefore } from './span.js';

/** Telephone numbers. Digits alone could be anything, so a number must have a telephone's shape or label. */

/** North America keeps the numbers from 555-0100 to 555-0199 for fiction. */
const REPLACEMENT = '+1 202-555-0100';
const SPACE = ' \u00a0\u202f';
/** Groups of digits, some of them in brackets, that are no part of a word or of a longer number. */
const GROUPS = new RegExp(
  `[+(\\d](?<![a-zA-Z\\d_=#%+].|\\d[.,/-].)\\+?\\d{0,15}(?:(?:\\)[${SPACE}.-]?|[${SPACE}]?\\(|[${SPACE}./-])\\d{1,12}){0,8}`,
  'g',
);
const GOES_ON = /^([a-z]{0,8}\d|[%€$]|\s\d{3},\d|[,:]\d|\s[€%])/i;
const LEAST_DIGITS = 7;
const DATE = /^(\d\d?([./-])\d\d?\2(19|20)\d\d|(19|20)\d\d([./-])\d\d?\5\d\d?|\d\d([./-])\d\d\6\d\d(?![./-]))(?!\d)/;
/** A decimal, an IP address, a round amount, or a postal code of the United States. */
const OTHER_NUMBER = /^\d{5}-\d{4}$|^\+?\d+\.\d+$|^\d{1,3}(\.\d{1,3}){3}$|^\+\d{1,3}([\s.]\d{3})*[\s.]000$/;
const AFTER_LABEL =
  /((?<!\p{L})(t[eé]l|t[eé]l[eé](ph|f)on[eo]?|teléfono|phone|fax|mobile?|portable|cell|call|whatsapp|тел|телефон|τηλ|טלפון|تلفن|تليفون|(ال)?هاتف|جوال|موبا[يی]ل|فون|फ\u093c?ोन|मोबाइल|ফোন|মোবাইল)|(电话|電話|手机|手機|携帯|전화)(号码?|號碼|番号|번호)?|โทร(ศัพท์)?)(\s(number|no|us|me|at|on)){0,2}[\s.:：]{0,4}$/iu;
const AFTER_OTHER_LABEL = /\b(is[bs]n\b[^a-z]*(\s(and|et|or|ou))?|ean|siret|siren|version|iban)[\s.:]{0,4}$/i;

/** Each shape, with the least and the most digits that it may have. */
const SHAPES: readonly [shape: RegExp, least: number, most: number][] = [
  [/^\(?\+[1-9]/, 8, 15],
  [/^00\s?[1-9]\d{0,2}\D/, 11, 17],
  // The national form of most countries starts with 0. A French number has five pairs.
  [/^0[1-9](\D?\d\d){4}$/, 10, 10],
  [/^\(?0[1-9]\d{0,3}\D{1,2}\d\d+(\D\d\d+)*$/, 9, 12],
  [/^(1[\s.-]?)?(\([2-9]\d\d\)\s?\d{3}[\s.-]|[2-9]\d\d([.-])\d{3}\3)\d{4}$/, 10, 11],
  [/^8\s?\(\d{3}\)\s?\d{3}-\d\d-\d\d$/, 11, 11],
];
const LABELLED: (typeof SHAPES)[number] = [/^/, LEAST_DIGITS, 15];
const FRENCH = /^(0|\+33\D?(\(0\)\D?)?)[1-9](\D?\d\d){4}(?=\s)/;

function isPhone(written: string, before: string): boolean {
  if (DATE.test(written) || OTHER_NUMBER.test(written) || AFTER_OTHER_LABEL.test(before)) return false;
  const digits = written.replace(/\D/g, '').length;
  const shapes = AFTER_LABEL.test(before) ? [LABELLED, ...SHAPES] : SHAPES;
  return shapes.some(([shape, least, most]) => digits >= least && digits <= most && shape.test(written));
}

/** The longest start of these groups that is a telephone number, since another number may follow it after a space. */
function phoneIn(groups: string, before: string, after: string): string | undefined {
  const whole = FRENCH.exec(groups)?.[0] ?? groups;
  for (let end = whole.length; end >= LEAST_DIGITS; end = whole.lastIndexOf(' ', end - 1)) {
    const written = whole.slice(0, end);
    const isClosed = written.split('(').length === written.split(')').length;
    if (isClosed && !GOES_ON.test(groups.slice(end) + after) && isPhone(written, before)) return written;
  }
  return undefined;
}

export function* findPhones(text: string): Generator<Span> {
  const search = new RegExp(GROUPS);
  for (let found = search.exec(text); found; found = search.exec(text)) {
    const { 0: groups, index: start } = found;
    if (groups.length < LEAST_DIGITS) continue;
    const phone = phoneIn(groups, textBefore(text, start), text.slice(search.lastIndex, search.lastIndex + 2));
    if (phone) yield { start, end: start + phone.length, replacement: REPLACEMENT };
    // A number may also start inside a bracket, or after a postal code.
    const skipped = phone ?? /^\(|^\d{5}\s/.exec(groups)?.[0];
    if (skipped) search.lastIndex = start + skipped.length;
  }
}
