/**
 * Tells a version or a section number from an IPv4 address. A leak is worse than a spoilt number, so four dotted numbers
 * are an address unless both their size and the text beside them say otherwise.
 */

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
const PROGRAMS = [
  'firefox|chrome|chromium|safari|opera|edge|thunderbird|android|ios|macos|windows|linux|ubuntu|debian',
  'python|php|perl|ruby|rails|java|ghc|net framework|oracle|mysql|wordpress|libreoffice|vlc|driver|bios|sdk',
].join('|');
const AFTER_PROGRAM = new RegExp(`\\b(${PROGRAMS})\\s$`, 'i');
/** As in "Chrome/120.0.0.0", "library-2.1.0.4", "library==2.1.0.4" and "library2.1.0.4". */
const AFTER_PACKAGE = /(^|[\s(])[A-Z][A-Za-z]+\/$|[a-z][-_]$|[a-z][=<>~]=$|(?<!%\d?)[a-zA-Z]$/;
const BEFORE_SUFFIX = /^(-?(alpha|beta|rc|dev|snapshot)|[a-z]\d*\b|-\d{1,2}(?![\d.])|\.(tar|zip|jar|exe|tgz)\b)/i;
const AFTER_NETWORK_WORD =
  /\b(ip(s|v4|4)?|dns|add?ress(es?)?|addr|host|(name)?serv(er|eur)s?|ping|gateway|proxy|client)[\s_/-]?$|\/\/$/i;
/** A word that starts with a capital, other than those that often stand before an address. */
const AFTER_NAME =
  /(?<![\p{L}\d])(?!(?:From|To|At|By|Via|Von|De|Desde|От|Serv\p{L}*|Сервер\p{L}*|Ad+res\p{L}*|Адрес\p{L}*|Router|User|\p{L}*IP) )\p{Lu}[\p{L}\d+]* $/u;
const AFTER_REFERENCE = /\b(see|cf\.?|voir|siehe|véase)\s$/i;
const AT_LINE_START = /^[\s#*]*$/;
/** A log has a method such as GET here, which is all in capitals. */
const BEFORE_TITLE = /^(\.[^\S\n]+\p{L}|[^\S\n]\p{Lu}\p{Ll})/u;
const BEFORE_PORT = /^:\d/;
const BEFORE_PREFIX_LENGTH = /^\/\d/;
const MOST_VERSION_NUMBER = 31;
const MOST_SECTION_NUMBER = 20;

/** `before` is the text before the numbers on their line, and `after` a few characters after them. */
export function isNumbering(dotted: string, before: string, after: string): boolean {
  const numbers = dotted.split('.').map(Number);
  const small = numbers.filter((number) => number <= MOST_VERSION_NUMBER).length;
  // A version may have a large major number and a large build, but seldom a third large number.
  if (small < 2 && numbers[1] !== 0) return false;
  if (AFTER_NUMBERING_WORD.test(before)) return true;
  if (AFTER_NETWORK_WORD.test(before) || BEFORE_PORT.test(after)) return false;
  if (AFTER_PACKAGE.test(before) || BEFORE_SUFFIX.test(after)) return true;
  if (AFTER_PROGRAM.test(before)) return small === numbers.length || numbers[1] === 0;
  if (numbers.some((number) => number > MOST_SECTION_NUMBER)) return false;
  // Most versions have a zero, while fewer than one address in 100,000 has one among four numbers this small.
  if (numbers.includes(0) && AFTER_NAME.test(before) && !BEFORE_PREFIX_LENGTH.test(after)) return true;
  return AFTER_REFERENCE.test(before) || (AT_LINE_START.test(before) && BEFORE_TITLE.test(after));
}
