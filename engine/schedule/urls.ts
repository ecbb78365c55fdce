import PQueue from 'p-queue';
import { memoised } from '../../lib/algorithms/collections.js';
import { sha256 } from '../../lib/algorithms/hashing.js';
import { askInTurn } from '../../lib/io/download-limit.js';
import { DataError } from '../../lib/messages/errors.js';
import { readIndex, writeIndex } from '../store/documents.js';
import type { Store } from '../store/store.js';
import type { Source } from '../task/values.js';

const REQUESTS_AT_ONCE = 3;

interface KnownUrl {
  /** What the server said of the content that we have. */
  readonly validator?: string;
  /**
   * The value that enters keys. A copy from a store of format 1 has none until the URL changes, so that it is not
   * downloaded again.
   */
  readonly version?: string;
  /** When such a copy was made. */
  readonly copiedAt?: number;
}

function keyOf(identity: string): string {
  return sha256(`url ${identity}`);
}

/** Notes that a store of format 1, which never asked a server, has a copy of what this URL gave at that time. */
export function noteUncheckedCopy(store: Store, identity: string, copiedAt: number): void {
  writeIndex(store, keyOf(identity), { copiedAt } satisfies KnownUrl);
}

/** Tells whether the content behind an unpinned URL has changed. Only a run asks; a plan goes by the last answer. */
export class UrlVersions {
  readonly #answers = new Map<string, Promise<KnownUrl | undefined>>();
  readonly #queue = new PQueue({ concurrency: REQUESTS_AT_ONCE });
  /** The servers that gave no answer, which are not waited for again. */
  readonly #silent = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly asks: boolean,
  ) {}

  async versioned(source: Source, note: (message: string) => void, downloadsAtOnce?: number): Promise<Source> {
    if (source.expectedSha256) return source;
    const known = await memoised(this.#answers, source.identity, async () => {
      const last = readIndex<KnownUrl>(this.store, keyOf(source.identity));
      // A new machine must ask even for a plan, or it would find nothing in the shared cache.
      if (!this.asks && (last || !this.store.shared)) return last;
      const ask = (): Promise<KnownUrl | undefined> => this.#queue.add(() => this.#ask(source, last, note));
      const answer = await askInTurn(source.location, downloadsAtOnce, ask);
      if (answer) writeIndex(this.store, keyOf(source.identity), answer);
      return answer;
    });
    return { ...source, version: known?.version };
  }

  async #ask(
    source: Source,
    last: KnownUrl | undefined,
    note: (message: string) => void,
  ): Promise<KnownUrl | undefined> {
    const { origin } = new URL(source.location);
    if (last && this.#silent.has(origin)) return last;
    const { remoteVersion } = await import('../../lib/io/remote-version.js');
    try {
      const { url = source.location, headers } = source.secret ?? {};
      const { version: validator, modifiedAt = 0 } = await remoteVersion(url, { headers });
      if (validator === last?.validator) return last;
      if (last?.copiedAt !== undefined && modifiedAt <= last.copiedAt) return { validator };
      if (last) note(`${source.location} has changed on the server`);
      return { validator, version: sha256(validator).slice(0, 16) };
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      if (!/the server answered/.test(error.message)) this.#silent.add(origin);
      if (last) note(`going on with the copy from an earlier run, which could not be checked: ${error.message}`);
      return last;
    }
  }
}
