import { dirname, resolve } from 'node:path';
import { allEnded, lazy } from '../../lib/algorithms/collections.js';
import { DataError } from '../../lib/messages/errors.js';
import { isListedRemotely, isRemote, isUrl, shownPath } from '../../lib/messages/paths.js';
import { publicUrl } from '../../lib/messages/secrets.js';
import { plural } from '../../lib/messages/units.js';
import { yieldToEventLoop } from '../../lib/system/event-loop.js';
import type { FileLink } from '../pipeline/links.js';
import { isFile } from '../pipeline/recipes.js';
import type { Fingerprints } from '../store/fingerprints.js';
import type { Store } from '../store/store.js';
import type { Source } from '../task/values.js';
import { nameFrom } from './definition.js';
import { listedSource, localSource, type ResolvedFile, remoteSource, resolvedFileOf } from './files.js';
import { UrlVersions } from './urls.js';

/** How many files are looked at before the event loop gets a turn, so that Ctrl-C is heard. */
const FILES_IN_A_ROW = 256;

/** All that a run learnt from outside its store. Local paths are relative to the pipeline's folder. */
export interface Resolutions {
  /** By the patterns of a parameter. */
  readonly files: Readonly<Record<string, readonly ResolvedFile[]>>;
  /** What each moving name stood for: the commit of a model on the hub, or the month of a wiki's newest export. */
  readonly names: Readonly<Record<string, string>>;
}

/** The stage on whose behalf a file is looked for. */
export interface Asker {
  note(message: string): void;
  isFixed?(url: string): boolean;
  readonly downloadsAtOnce?: number;
}

export interface ResolverOptions {
  readonly store: Store;
  readonly fingerprints: Fingerprints;
  readonly projectFolder: string;
  readonly isPlan: boolean;
  /** An earlier run's answers, to be given again. Their patterns are then not listed, and no file need be there. */
  readonly replayed?: Resolutions;
}

function patternsOf({ patterns }: FileLink): string[] {
  return patterns.map(({ text, origin }) =>
    isRemote(text) || text.startsWith('!') ? text : resolve(origin.folder, text),
  );
}

/** The one place where a run turns patterns into files, and moving names into fixed ones. */
export class Resolver {
  readonly #files = new Map<string, readonly Source[]>();
  readonly #names = new Map<string, string>();
  /** What listings said of the files in buckets and on the hub, by address. */
  readonly #listed = new Map<string, ResolvedFile>();
  readonly #urls: UrlVersions;
  readonly #remote = lazy(async () => {
    const { RemoteFiles } = await import('./remote-files.js');
    return new RemoteFiles(this.options.store, !this.options.isPlan);
  });

  constructor(private readonly options: ResolverOptions) {
    this.#urls = new UrlVersions(options.store, !options.isPlan);
  }

  /** The answers so far. */
  get resolutions(): Resolutions {
    const recorded = (source: Source): ResolvedFile => ({
      ...resolvedFileOf(source),
      address: this.#shown(source.location),
    });
    const files = [...this.#files].map(([question, sources]) => [question, sources.map(recorded)]);
    return { files: Object.fromEntries(files), names: Object.fromEntries(this.#names) };
  }

  /** Lists a parameter's files, and refuses a pattern that has none. It hashes nothing. */
  async find(link: FileLink, { note }: Asker): Promise<void> {
    if (this.#recorded(patternsOf(link))) return;
    await link.find(async (text, exclusions) => {
      const files = await (await this.#remote()).matching(text, exclusions, note);
      for (const file of files) this.#listed.set(file.address, file);
      if (link.is !== 'file')
        note(`${plural(files.length, 'file')} ${files.length === 1 ? 'matches' : 'match'} ${text}`);
      return files.map(({ address }) => address);
    });
  }

  /** The files that `find` has listed, each with its hash or version. */
  sources(link: FileLink, asker: Asker): Promise<Source[]> {
    return this.#answer(patternsOf(link), asker, async () => {
      const urls = await allEnded(link.locations.filter(isUrl).map((url) => this.#atUrl(url, asker)));
      const sources: Source[] = [];
      let nextUrl = 0;
      for (const location of link.locations) {
        if (sources.length % FILES_IN_A_ROW === 0) await yieldToEventLoop();
        const listed = this.#listed.get(location);
        if (listed) sources.push(listedSource(listed));
        else sources.push(isUrl(location) ? urls[nextUrl++] : await localSource(location, this.options.fingerprints));
      }
      return sources;
    });
  }

  /** One file that may be absent, such as a file of a model's folder. */
  async optional(address: string, asker: Asker): Promise<Source | undefined> {
    const [source] = await this.#answer([address], asker, async () => {
      if (isListedRemotely(address)) return (await (await this.#remote()).named(address, asker.note)).map(listedSource);
      if (!isUrl(address)) return isFile(address) ? [await localSource(address, this.options.fingerprints)] : [];
      return (await (await this.#remote()).named(address, asker.note)).length > 0
        ? [await this.#atUrl(address, asker)]
        : [];
    });
    return source;
  }

  /** The local files directly in these folders that the replayed run found one by one, as `optional` does. */
  async replayedIn(folders: readonly string[], asker: Asker): Promise<Source[]> {
    const { replayed, projectFolder } = this.options;
    const found = Object.entries(replayed?.files ?? {}).flatMap(([question, [file]]) =>
      file?.address === question && !isRemote(question) ? file : [],
    );
    const inFolders = found.filter(({ address }) => folders.includes(dirname(resolve(projectFolder, address))));
    return this.#replay(inFolders, [], asker);
  }

  /** What a moving name stands for. `find` gives nothing if that cannot be told. */
  async pin<Value extends string | undefined>(name: string, find: () => Promise<Value>): Promise<Value | string> {
    const value = this.options.replayed?.names[name] ?? (await find());
    if (value !== undefined) this.#names.set(name, value);
    return value;
  }

  #shown(address: string): string {
    return isRemote(address) ? publicUrl(address) : nameFrom(this.options.projectFolder, address);
  }

  #questionOf(patterns: readonly string[]): string {
    return patterns.map((pattern) => this.#shown(pattern)).join(', ');
  }

  #recorded(patterns: readonly string[]): readonly ResolvedFile[] | undefined {
    const [{ files = {} } = {}, question] = [this.options.replayed, this.#questionOf(patterns)];
    return Object.hasOwn(files, question) ? files[question] : undefined;
  }

  async #answer(patterns: readonly string[], asker: Asker, ask: () => Promise<Source[]>): Promise<Source[]> {
    const recorded = this.#recorded(patterns);
    const sources = recorded ? await this.#replay(recorded, patterns, asker) : await ask();
    this.#files.set(this.#questionOf(patterns), sources);
    return sources;
  }

  /** A read from a bucket or the hub checks the version by itself. Any other file is checked now, if it can be found. */
  async #replay(files: readonly ResolvedFile[], patterns: readonly string[], asker: Asker): Promise<Source[]> {
    const urls = new Map(patterns.filter(isUrl).map((url) => [remoteSource(url).location, url]));
    const sources: Source[] = [];
    for (const file of files) {
      const { address, size, sha256 = '', version } = file;
      const location = isRemote(address) ? address : resolve(this.options.projectFolder, address);
      let isSame = true;
      let sizes = '';
      if (isListedRemotely(address)) sources.push(listedSource(file));
      else if (isUrl(address)) {
        const now = await this.#atUrl(urls.get(address) ?? address, asker);
        isSame = (now.version ?? version) === version;
        sources.push({ ...now, version });
      } else if (isFile(location)) {
        const now = await localSource(location, this.options.fingerprints);
        isSame = now.identity === sha256;
        sizes = `: it has ${now.size === size ? 'other bytes' : `${now.size} bytes, and had ${size}`}`;
        sources.push(now);
      } else sources.push({ location, identity: sha256, expectedSha256: sha256, size });
      if (!isSame) throw new DataError(`${shownPath(location)} has changed since it was locked${sizes}`);
    }
    return sources;
  }

  async #atUrl(url: string, { note, isFixed, downloadsAtOnce }: Asker): Promise<Source> {
    const source = remoteSource(url);
    return isFixed?.(source.location) ? source : this.#urls.versioned(source, note, downloadsAtOnce);
  }
}
