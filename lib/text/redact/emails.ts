import type { Span } from './span.js';

/**
 * E-mail addresses. The search starts from each @ and looks a bounded way to both sides, so it takes linear time.
 * A name keeps to one alphabet, which tells where it starts in a script that is written without spaces.
 */

const REPLACEMENT = 'email@example.com';
const ALPHABETS = ['Latin', 'Cyrillic', 'Greek', 'Arabic', 'Hebrew', 'Armenian', 'Georgian', 'Devanagari'].map(
  (script) => `\\p{sc=${script}}\\p{M}\\d`,
);
const NAMES = ALPHABETS.map((letters) => `(?:\\b[oO]['’])?[${letters}._%+-]{1,128}`);
/** A name in any other script must stand alone, or it could not be told from the words before it. */
const LONE_NAME = '(?<![\\p{L}\\p{M}])[\\p{L}\\p{M}]{1,4}';
/** One class for all alphabets: they share the digits, so a choice among them would be retried for every label. */
const LABEL = `(?:[${ALPHABETS.join('')}-]{1,63}|\\p{sc=Han}{1,12})`;
/** It ends where the case changes, since a page's next word is often joined to it. */
const TOP_LEVEL = '(?:xn--[a-z\\d]{2,59}|[a-z]{2,24}|[A-Z]{2,24}|[A-Z][a-z]{1,23}|рф|укр|бел|срб|ελ|中国|भारत)';
/** The sign itself, and as a URL or HTML escapes it. */
const AT = '(?:@|%(?:25)?40|&#0?64;|&#x40;)';
const ADDRESS = new RegExp(`${AT}(?<=(${[...NAMES, LONE_NAME].join('|')})${AT})(?:${LABEL}\\.){1,8}${TOP_LEVEL}`, 'gu');
/** As in logo@2x.png and getty@tty1.service. */
const FILE_NAME = /\.(png|jpe?g|gif|svg|webp|avif|ico|js|css|json|html?|php|pdf|txt|service|socket|timer|tgz|gz)$/i;
/** As in library@1.2.3-beta.rc. */
const PACKAGE_VERSION = /^(@|%40)v?\d+\.\d+\.\d+(-|\.(alpha|beta|rc|dev|final|release)\b)/i;
/** The account that all users of a Git server share, known by the path after it or by the server. */
const GIT_REMOTE = /^git@([\w.-]+[:/][\w~]|(github\.com|gitlab\.com|bitbucket\.org)\b)/;
/** Spanish and Portuguese write "amig@s" for both genders. */
const BOTH_GENDERS = /^@s\./i;
const NEXT_SENTENCE = /(?<=\.[a-z]{2,24})\.[A-Z][a-z]+$/;
/** No name holds two dots in a row, or starts with punctuation. */
const BEFORE_NAME = /^(.*(\.\.|--))?[.%+-]*/;

export function* findEmails(text: string): Generator<Span> {
  for (const { 0: found, 1: written, index } of text.matchAll(ADDRESS)) {
    const name = written.replace(BEFORE_NAME, '');
    const domain = found.replace(NEXT_SENTENCE, '');
    if (name === '' || FILE_NAME.test(domain) || BOTH_GENDERS.test(domain)) continue;
    const [start, end] = [index - name.length, index + domain.length];
    if (!PACKAGE_VERSION.test(domain) && !GIT_REMOTE.test(text.slice(start, end + 2)))
      yield { start, end, replacement: REPLACEMENT };
  }
}
