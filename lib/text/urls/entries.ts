import { isIP } from 'node:net';
import type { ListForm } from '../../formats/lists.js';
import { Damage } from '../../io/damage.js';
import { addressOf, PLAIN_HOST, spellingOf, wordsOf } from './address.js';

/** From an entry as a list has it to the strings that are looked up. */

export type ListKind = 'domains' | 'urls' | 'words';

/** Other options, such as `$script`, limit a rule to some requests, and do not block a site's pages. */
const ADBLOCK_RULE = /^\|\|([^^$|]+)\^?\|?(\$(all|doc|document|important))?$/;
const OTHER_ADBLOCK_RULE = /^(@@|\|)|#[@?$]?#/;
/** Every hosts file names the machine itself, and does not mean to block it. */
const OWN_NAME = /^(localhost(\.localdomain)?|local|broadcasthost|ip6-\w+|0\.0\.0\.0)$/i;
const MOST_SHOWN = 60;

function refuse(entry: string, cause: string): never {
  throw new Damage(`${JSON.stringify(entry.slice(0, MOST_SHOWN))} ${cause}`);
}

function withoutAdblockMarks(entry: string): string {
  const blocked = ADBLOCK_RULE.exec(entry)?.[1];
  if (blocked === undefined && OTHER_ADBLOCK_RULE.test(entry))
    refuse(entry, 'is an Adblock rule that does not block whole pages. Keep only the rules such as ||example.com^');
  return blocked ?? entry;
}

function refuseRow(entry: string, column: string): never {
  refuse(entry, `has several cells. Put one entry on each line, or give the table a header with a column "${column}"`);
}

function domainOf(entry: string): string {
  const bare = withoutAdblockMarks(entry).replace(/^([a-z*]+:\/\/)?\*?\./i, '');
  const address = addressOf(isIP(bare) === 6 ? `[${bare}]` : bare);
  if (!address && /[,;\t]/.test(entry)) refuseRow(entry, 'domain');
  if (!address || bare.includes('@')) refuse(entry, 'is not a domain, such as example.com. Start a comment with #');
  if (address.path !== '' && address.path !== '/*')
    refuse(entry, 'has a path, so it is not a whole domain. Give this list as "urls", or remove the path');
  return address.host;
}

function domainsOf(entry: string): string[] {
  if (PLAIN_HOST.test(entry)) return [entry];
  const [first, ...names] = entry.split(/\s+/);
  const isHostsLine = names.length > 0 && isIP(first) !== 0;
  return isHostsLine ? names.filter((name) => !OWN_NAME.test(name)).map(domainOf) : [domainOf(entry)];
}

function urlsOf(entry: string): string[] {
  if (/\t|[,;](?=\s|https?:\/\/)/.test(entry) && !entry.includes('?')) refuseRow(entry, 'url');
  const address = addressOf(withoutAdblockMarks(entry).replace(/\/\*$/, ''));
  if (!address) refuse(entry, 'is not a URL, such as example.com/forum. Start a comment with #');
  if (address.path.endsWith('*')) refuse(entry, 'ends in a wildcard, which is understood only after a slash');
  return [spellingOf(address)];
}

function phrasesOf(entry: string): string[] {
  if (/[,;\t|]/.test(entry)) refuseRow(entry, 'word');
  if (/[*\\^$()[\]]/.test(entry)) refuse(entry, 'is a pattern, but only whole words are matched');
  const words = wordsOf(entry);
  if (words.length === 0) refuse(entry, 'has no letter or digit. Start a comment with #');
  return [words.join(' ')];
}

export const LIST_KINDS: Record<ListKind, ListForm> = {
  domains: {
    heading: /^(blocked[ _-]?)?(domaine?|host|(web)?site|url|fqdn)([ _-]?name)?s?$/i,
    parse: domainsOf,
  },
  urls: { heading: /^(blocked[ _-]?)?(url|uri|link|address|page)s?$/i, parse: urlsOf },
  words: { heading: /^(blocked[ _-]?|banned[ _-]?)?((key)?word|term|phrase)s?$/i, parse: phrasesOf },
};
