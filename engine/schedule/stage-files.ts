import { allEnded } from '../../lib/algorithms/collections.js';
import { isUrl } from '../../lib/messages/paths.js';
import { yieldToEventLoop } from '../../lib/system/event-loop.js';
import { FileLink } from '../pipeline/links.js';
import type { StageNode } from '../pipeline/pipeline.js';
import type { Fingerprints } from '../store/fingerprints.js';
import type { FileRef, Source } from '../task/values.js';
import type { ResolvedFiles } from './definition.js';
import { localFile, remoteSource, sourceAt } from './files.js';
import type { UrlVersions } from './urls.js';

/** How many files are looked at before the event loop gets a turn, so that Ctrl-C is heard. */
const FILES_IN_A_ROW = 256;

/** The files that a stage's parameters name, each hashed or asked about once in a run. */
export class StageFiles {
  readonly #resolved = new Map<FileLink, FileRef | FileRef[] | Source[]>();
  readonly #links: FileLink[];

  constructor(
    private readonly node: StageNode,
    private readonly services: { readonly fingerprints: Fingerprints; readonly urls: UrlVersions },
    private readonly note: (message: string) => void,
  ) {
    this.#links = node.links.filter((link) => link instanceof FileLink);
  }

  async find(): Promise<void> {
    for (const link of this.#links) await link.find();
  }

  /** Without `download`, a parameter that needs a whole file from a URL is left out. */
  async resolve(download?: (source: Source) => Promise<FileRef>): Promise<ResolvedFiles> {
    for (const link of this.#links.filter((one) => !this.#resolved.has(one))) {
      if (link.is === 'sources') {
        this.#resolved.set(link, await this.#sources(link.locations));
        continue;
      }
      const files: FileRef[] = [];
      for (const location of link.locations) {
        if (!isUrl(location)) files.push(await localFile(location, this.services.fingerprints));
        else if (download) files.push(await download(await this.#remote(location)));
      }
      if (files.length < link.locations.length) continue;
      this.#resolved.set(link, link.is === 'file' ? files[0] : files.map((file) => ({ ...file, isShared: true })));
    }
    return this.#resolved;
  }

  async #sources(locations: readonly string[]): Promise<Source[]> {
    const remote = await allEnded(locations.filter(isUrl).map((url) => this.#remote(url)));
    const sources: Source[] = [];
    let nextRemote = 0;
    for (const location of locations) {
      if (sources.length % FILES_IN_A_ROW === 0) await yieldToEventLoop();
      sources.push(isUrl(location) ? remote[nextRemote++] : await sourceAt(location, this.services.fingerprints));
    }
    return sources;
  }

  async #remote(url: string): Promise<Source> {
    const source = remoteSource(url);
    const { stage, options } = this.node;
    if (stage.isFixed?.(source.location)) return source;
    return this.services.urls.versioned(source, this.note, options.resources?.downloads ?? stage.downloadsAtOnce);
  }
}
