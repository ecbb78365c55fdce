import { sha256 } from '../algorithms/hashing.js';

/** URLs as they may be shown, stored and hashed into keys: without their credentials. */

/** A password may hold a space or a quote. Otherwise a URL ends at those, or where a list goes on to the next URL. */
const URL_IN_TEXT =
  /\b[a-z][a-z\d]{1,9}:\/\/(?:[^\s/:@["]+:(?![\s\d])[^\n/@]*@)?(?:(?![,;']{1,3}\w{2,10}:\/\/)[^\s"<>])+/gi;
/** These belong to the sentence around a URL. */
const PUNCTUATION = ".,:;)]}'";
/** It also finds those of a URL inside another, as a mirror takes them. */
const USER_AND_PASSWORD = /(:\/\/)[^/?#]*@/g;
/** A password with a bare `/`, `?` or `#` makes the URL invalid, and the message about that quotes it. */
const UNESCAPED_PASSWORD = /^(\w+:\/\/)[^/?#:@[]*:.*@/s;

const SIGNATURE = /^((x-(amz|goog|oss)-)?signature|sig)$/i;
/** What S3, CloudFront, Google Cloud, Alibaba and Azure add when they sign a URL. None of it says which file is meant. */
const SIGNING_PARAMETER =
  /^(x-(amz|goog|oss)-.*|signature|expires|policy|key-pair-id|(aws|oss)accesskeyid|googleaccessid|security-token|sig|s[eipstrv]|sip|spr|srt|sk(oid|tid|[etsv]))$/i;
const PASSWORD_PARAMETER = /(password|passwd|passphrase|pwd)$|^pass$/i;
const TOKEN_PARAMETER =
  /(token|secret|credentials?|auth|authorization|jwt|hmac|(api|app|access|auth|secret|private|subscription|licen[cs]e|rl)[-_]?key)_*$/i;
const HIDDEN = /^hidden(-[\da-f]{12})?$/;

/** `key` may also name a file, and `code` a language. */
function isToken(name: string, value: string): boolean {
  if (/^key$/i.test(name)) return !/[./]|%2f/i.test(value);
  return /^code$/i.test(name) ? value.length >= 16 : TOKEN_PARAMETER.test(name);
}

/** A token may be all that tells two files apart, so its hash takes its place. A password's hash could be guessed. */
function hidden(parameter: string): string {
  const [name, ...rest] = parameter.split('=');
  const value = rest.join('=');
  if (!value || HIDDEN.test(value)) return parameter;
  if (PASSWORD_PARAMETER.test(name)) return `${name}=hidden`;
  return isToken(name, value) ? `${name}=hidden-${sha256(value).slice(0, 12)}` : parameter;
}

/** A URL that has no credentials comes back unchanged, and a file that is signed again keeps its public URL. */
export function publicUrl(url: string): string {
  const anonymous = (URL.canParse(url) ? url : url.replace(UNESCAPED_PASSWORD, '$1')).replace(USER_AND_PASSWORD, '$1');
  const [, address, query, fragment] = /^([^?#]*)(?:\?([^#]*))?(.*)$/s.exec(anonymous) as RegExpExecArray;
  if (!query) return anonymous;
  const parameters = query.split('&');
  const nameOf = (parameter: string): string => parameter.split('=')[0];
  const isSigned = parameters.some((parameter) => SIGNATURE.test(nameOf(parameter)));
  const kept = parameters.filter((parameter) => !(isSigned && SIGNING_PARAMETER.test(nameOf(parameter)))).map(hidden);
  return `${address}${kept.length > 0 ? `?${kept.join('&')}` : ''}${fragment}`;
}

/** The text, with every URL in it made public. */
export function withoutSecrets(text: string): string {
  if (!text.includes('://')) return text;
  return text.replace(URL_IN_TEXT, (found) => {
    let end = found.length;
    while (PUNCTUATION.includes(found[end - 1])) end--;
    return publicUrl(found.slice(0, end)) + found.slice(end);
  });
}
