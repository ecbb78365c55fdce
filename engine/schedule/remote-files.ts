import { memoised } from '../../lib/algorithms/collections.js';
import { sha256 } from '../../lib/algorithms/hashing.js';
import { formatHubAddress, parseHubAddress } from '../../lib/io/locations/hub-address.js';
import { hubLocation, LocationError, locationOf } from '../../lib/io/locations/index.js';
import { isOnHub, isUrl } from '../../lib/messages/paths.js';
import { publicUrl } from '../../lib/messages/secrets.js';
import type { Pattern } from '../pipeline/patterns.js';
import { RemoteListing, remoteExclusionOf } from '../pipeline/remote-listing.js';
import { readIndex, writeIndex } from '../store/documents.js';
import type { Store } from '../store/store.js';
import type { ResolvedFile } from './files.js';

/** An address on the hub with its revision replaced by a commit, and the way back. */
interface Pinned {
  readonly address: string;
  asWritten(address: string): string;
}

type Note = (message: string) => void;

/** Finds files in buckets and on the hub. Every command asks, since a listing downloads no file. */
export class RemoteFiles {
  /** A branch stands for one commit throughout a run. */
  readonly #commits = new Map<string, Promise<string>>();

  constructor(
    private readonly store: Store,
    private readonly keepsAnswers: boolean,
  ) {}

  matching(text: string, exclusions: readonly Pattern[], note: Note): Promise<ResolvedFile[]> {
    return this.#orLastAnswer([text, ...exclusions.map((one) => one.text)], note, async () => {
      const { address, asWritten } = await this.#pinned(text);
      const tests = exclusions.map(remoteExclusionOf);
      const isExcluded = (file: string): boolean => tests.some((covers) => covers(asWritten(file)));
      return new RemoteListing(await locationOf(text), isExcluded).filesOf(address, asWritten);
    });
  }

  /** The file of exactly this name, if there is one. */
  named(text: string, note: Note): Promise<ResolvedFile[]> {
    return this.#orLastAnswer(publicUrl(text), note, async () => {
      const entry = await (await locationOf(text)).stat((await this.#pinned(text)).address);
      return entry ? [{ ...entry, address: isUrl(text) ? publicUrl(text) : entry.address }] : [];
    });
  }

  async #pinned(text: string): Promise<Pinned> {
    if (!isOnHub(text)) return { address: text, asWritten: (address) => address };
    const written = parseHubAddress(text);
    const root = text.slice(0, text.length - written.path.length).replace(/\/$/, '');
    const name = formatHubAddress({ ...written, path: '' });
    const revision = await memoised(this.#commits, name, async () => (await hubLocation()).commitOf(text));
    const pinnedRoot = formatHubAddress({ ...written, revision, path: '' });
    return {
      address: formatHubAddress({ ...written, revision }),
      asWritten: (address) => root + address.slice(pinnedRoot.length),
    };
  }

  /** Only a server that cannot be reached is done without, and only for the very same question. */
  async #orLastAnswer(question: unknown, note: Note, ask: () => Promise<ResolvedFile[]>): Promise<ResolvedFile[]> {
    const key = sha256(`listing ${JSON.stringify(question)}`);
    try {
      const files = (await ask()).map(({ address, size, sha256, version }) => ({ address, size, sha256, version }));
      if (this.keepsAnswers) {
        this.store.create();
        writeIndex(this.store, key, files);
      }
      return files;
    } catch (error) {
      const isUnreachable = error instanceof LocationError && error.trouble === 'unreachable';
      const last = isUnreachable ? readIndex<ResolvedFile[]>(this.store, key) : undefined;
      if (!last) throw error;
      note(`going on with the files of an earlier run, which could not be checked: ${(error as Error).message}`);
      return last;
    }
  }
}
