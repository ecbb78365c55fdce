import { basename } from 'node:path';
import { withoutSecrets } from '../lib/messages/secrets.js';

/** A report gets passed around, so it hides what would tell who is in the corpus, or where its author keeps files. */

const AT = String.raw`(?:[@＠]|%(?:25)?40|&#64;| ?[[(](?:at|arobase)[\])] ?)`;
const DOT = String.raw`(?:\.|%2e| ?[[(](?:dot|point)[\])] ?)`;
const LABEL = String.raw`[\p{L}\p{M}\p{N}_-]{1,63}`;
const EMAIL = new RegExp(String.raw`[\p{L}\p{M}\p{N}._%+'-]{1,64}${AT}${LABEL}(?:${DOT}${LABEL}){1,8}`, 'giu');

const YEAR = String.raw`(?:1\d|20)\d\d`;
const DAY = String.raw`[0-3]?\d`;
const DATE = `${YEAR}[-./]${DAY}[-./]${DAY}|${DAY}[-./]${DAY}[-./]${YEAR}|${YEAR} ?[-–] ?${YEAR}`;
const HASH = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=\d{0,64}[a-f])[\da-f]{12,64}`;
const GAP = String.raw`(?:[\p{Zs}\p{Pd}().\/+]|%20){0,3}`;
/** Seven digits or more, however they are grouped. Dates and hashes are matched first, so that they can be left. */
const NUMBER = new RegExp(
  String.raw`(\b(?:${HASH})\b|\b(?:${DATE})(?![-./]?\d))|(?:\+|%2b)?\(?\p{Nd}(?:${GAP}\p{Nd}){6,}`,
  'giu',
);

/** A URL of the web is matched first, so that its path can be left. */
const PATH_START = String.raw`(\b(?!file:)[a-z][a-z\d+]{0,15}:\/\/\S+)|(?<![\p{L}\p{N}_.…/<*~-])(?:file:\/\/)?`;
const PATH_STEPS = String.raw`((?:\/[^\s/"'<>,;:()]+){2,})`;

/** The text without e-mail addresses, telephone numbers and the credentials of URLs. Other long numbers go too. */
export function withoutContacts(text: string): string {
  return withoutSecrets(text)
    .replace(EMAIL, '[e-mail]')
    .replace(NUMBER, (_, harmless: string | undefined) => harmless ?? '[number]');
}

/** The text with each path made relative to `folder`, or cut to its last name if it lies elsewhere. */
export function withoutAbsolutePaths(text: string, folder: string): string {
  const literal = folder.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const paths = new RegExp(`${PATH_START}(?:${literal}/|${PATH_STEPS})`, 'gu');
  return text.replace(paths, (_, url?: string, path?: string) => url ?? (path ? `…/${basename(path)}` : ''));
}

/** A warning or a reason, which may name a file and quote a document. */
export function publicMessage(message: string, folder: string): string {
  return withoutContacts(withoutAbsolutePaths(message, folder));
}
