import { memoised } from '../../algorithms/collections.js';
import { type HashSet, HashSetBuilder, has } from '../../algorithms/hash-set.js';
import { readList } from '../../formats/lists.js';
import { readBytes } from '../../io/bytes.js';
import { Damage } from '../../io/damage.js';
import { decompress } from '../../io/decompress.js';
import { DataError } from '../../messages/errors.js';
import { heldOnce } from '../../system/held-once.js';
import { type Address, spellingOf, wordsOfAddress } from './address.js';
import { LIST_KINDS, type ListKind } from './entries.js';

/**
 * Looks URLs up in lists. datatrove tries only the whole host and its registered domain, and compares URLs with their
 * scheme. Here a listed domain covers all that lies under it, and a listed URL all that lies below it.
 */

interface ListFile {
  readonly path: string;
  readonly name: string;
  readonly sha256: string;
}

export type Blocklist = Readonly<Record<ListKind, readonly HashSet[]>>;

async function readSet(file: ListFile, kind: ListKind): Promise<HashSet> {
  const set = new HashSetBuilder();
  try {
    await readList(decompress(readBytes(file.path)), LIST_KINDS[kind], (member) => set.add(member));
  } catch (error) {
    throw error instanceof Damage ? new DataError(`${file.name}: ${error.message}`) : error;
  }
  return set.build();
}

const loaded = new Map<string, Promise<HashSet>>();

/** Reads a list once for all the tasks and workers of a run. */
export function loadList(file: ListFile, kind: ListKind): Promise<HashSet> {
  const key = `${file.sha256} ${kind}`;
  return memoised(loaded, key, () => heldOnce(key, () => readSet(file, kind)));
}

function hasDomain(set: HashSet, host: string): boolean {
  let start = 0;
  do {
    if (has(set, host.slice(start))) return true;
    start = host.indexOf('.', start) + 1;
  } while (start > 0);
  return false;
}

function hasUrl(set: HashSet, url: string): boolean {
  for (let end = 0; end < url.length && end <= set.longest; end++) {
    if ('/?&'.includes(url[end]) && has(set, url.slice(0, end))) return true;
  }
  return has(set, url);
}

function hasPhrase(set: HashSet, words: readonly string[]): boolean {
  return words.some((word, first) => {
    for (let phrase = word, next = first + 1; phrase.length <= set.longest; phrase += ` ${words[next++]}`) {
      if (has(set, phrase)) return true;
      if (next === words.length) break;
    }
    return false;
  });
}

/** The first kind of list that has this address. */
export function findListed(
  { domains, urls, words }: Blocklist,
  address: Address,
): 'domain' | 'url' | 'word' | undefined {
  if (domains.some((set) => hasDomain(set, address.host))) return 'domain';
  const url = spellingOf(address);
  if (urls.some((set) => hasUrl(set, url))) return 'url';
  const ownWords = words.length > 0 ? wordsOfAddress(address) : [];
  return words.some((set) => hasPhrase(set, ownWords)) ? 'word' : undefined;
}
