import { BlockList, isIPv4, isIPv6 } from 'node:net';
import { type Span, textBefore } from './span.js';

/** Public IP addresses. Each is replaced by one that is reserved for documentation, and so belongs to nobody. */

const V4_REPLACEMENT = '192.0.2.1';
const V6_REPLACEMENT = '2001:db8::1';

/** IANA's special-purpose ranges that are not reachable from the internet, with multicast and the reserved rest. */
const NOT_PUBLIC = new BlockList();
for (const range of [
  ...['0.0.0.0/8', '10.0.0.0/8', '100.64.0.0/10', '127.0.0.0/8', '169.254.0.0/16', '172.16.0.0/12', '192.0.0.0/24'],
  ...['192.0.2.0/24', '192.168.0.0/16', '198.18.0.0/15', '198.51.100.0/24', '203.0.113.0/24', '224.0.0.0/3'],
  ...['2001:2::/48', '2001:db8::/32', '3fff::/20'],
]) {
  const [address, prefix] = range.split('/');
  NOT_PUBLIC.addSubnet(address, Number(prefix), isIPv4(address) ? 'ipv4' : 'ipv6');
}

/** Four numbers that are no part of a word or of a longer dotted number. */
const V4 = /\d(?<![a-z\d]\d|\d\.\d)\d{0,2}\.\d{1,3}\.\d{1,3}\.\d{1,3}(?![a-z\d]|\.\d)/gi;
/** Every public address starts with four digits, of which the first is 2 or 3. */
const V6 =
  /[23](?<![a-z\d].|\b[\da-f]{1,4}:.)[\da-f]{3}(?::[\da-f]{0,4}){2,7}(?:(?:\.\d{1,3}){3})?(?![a-z\d]|:[\da-f])/gi;
/** As in the Python `rows[2000::2]`. */
const SLICE = /^\d+::\d*$/;

const NUMBERING_WORDS = [
  'v|ver|vers|versi(on|ón|one|e)\\p{L}{0,3}|versão|wersj\\p{L}|verz[ei]\\p{L}?|sürüm|верси\\p{L}{1,2}|версі\\p{L}',
  'release|build|rev|revision|firmware|kernel|patch|update|(up(dat|grad)e[ds]?) (to|from)',
  'sections?|sec|sección|seção|sezione|abschnitt|chapter|chapitre|kapitel|clause|article|art|paragraphe?|annexe?',
  'раздел\\p{L}?|пункт\\p{L}?|table|tableau|figure|fig|ec|oid',
].join('|');
const AFTER_NUMBERING_WORD = new RegExp(
  `((?<!\\p{L})(${NUMBERING_WORDS})|§|版本号?|バージョン|버전)(\\s+(is|was|number|n°))?[\\s.:：="'(]{0,4}$`,
  'iu',
);
/** As in "Chrome/120.0.0.0", "library-2.1.0.4" and "library==2.1.0.4". */
const AFTER_PACKAGE = /(^|[\s(])[A-Z][A-Za-z]+\/$|[a-z][-_]$|[a-z][=<>~]=$/;
const BEFORE_SUFFIX = /^(-(alpha|beta|rc|dev|snapshot|\d{1,2}(?![\d.]))|\.(tar|zip|jar|exe|tgz)\b)/i;
const NETWORK_WORD = /\b(ip(s|v4|4)?|dns|add?ress(es?)?|addr|host|(name)?serv(er|eur)s?|ping|gateway|proxy|client)\b/i;
const AFTER_NETWORK_WORD = new RegExp(`${NETWORK_WORD.source}[\\s_/-]$|//$`, 'i');
const AFTER_PREPOSITION = /\b(from|at|to|via)\s$/i;
const BEFORE_PORT = /^[:/]\d/;
const BEFORE_TITLE = /^(\.\s|\s\p{Lu})/u;
const MOST_SMALL_NUMBER = 31;

/** Whether four dotted numbers stand for a version or for a section of a document. */
function isNumbering(address: string, before: string, after: string): boolean {
  if (AFTER_NUMBERING_WORD.test(before)) return true;
  if (AFTER_NETWORK_WORD.test(before)) return false;
  if (AFTER_PACKAGE.test(before) || BEFORE_SUFFIX.test(after)) return true;
  const numbers = address.split('.').map(Number);
  if (numbers.some((number) => number > MOST_SMALL_NUMBER)) return false;
  if (/^[\s#*]*$/.test(before) && BEFORE_TITLE.test(after)) return true;
  // Few addresses are made of small numbers, apart from name servers such as 8.8.4.4, which repeat the first.
  const isAddress = NETWORK_WORD.test(before) || AFTER_PREPOSITION.test(before) || BEFORE_PORT.test(after);
  return !isAddress && numbers[0] !== numbers[1];
}

export function* findIpAddresses(text: string): Generator<Span> {
  for (const { 0: found, index: start } of text.matchAll(V6)) {
    const address = found.replace(/(?<!:):$/, '');
    if (isIPv6(address) && !SLICE.test(address) && !NOT_PUBLIC.check(address, 'ipv6'))
      yield { start, end: start + address.length, replacement: V6_REPLACEMENT };
  }
  for (const { 0: address, index: start } of text.matchAll(V4)) {
    const end = start + address.length;
    if (!isIPv4(address) || NOT_PUBLIC.check(address)) continue;
    if (!isNumbering(address, textBefore(text, start), text.slice(end, end + 10)))
      yield { start, end, replacement: V4_REPLACEMENT };
  }
}
