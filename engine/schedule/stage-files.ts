import { lazy } from '../../lib/algorithms/collections.js';
import { isRemote } from '../../lib/messages/paths.js';
import { FileLink } from '../pipeline/links.js';
import type { StageNode } from '../pipeline/pipeline.js';
import type { FileRef, Source } from '../task/values.js';
import type { ResolvedFiles } from './definition.js';
import { fileOf } from './files.js';
import type { Asker, Resolver } from './resolver.js';

export function askerFor({ stage, options }: StageNode, note: Asker['note']): Asker {
  return { note, isFixed: stage.isFixed, downloadsAtOnce: options.resources?.downloads ?? stage.downloadsAtOnce };
}

/** The files that a stage's parameters name, each hashed or asked about once in a run. */
export class StageFiles {
  readonly #resolved = new Map<FileLink, FileRef | FileRef[] | Source[]>();
  readonly #links: FileLink[];
  readonly #asker: Asker;
  /** In a locked run, the files that the stage had found in the local folders that it names. */
  readonly lockedInFolders: () => Promise<Source[]>;

  constructor(
    node: StageNode,
    private readonly services: { readonly resolver: Resolver },
    note: Asker['note'],
  ) {
    this.#links = node.links.filter((link) => link instanceof FileLink);
    this.#asker = askerFor(node, note);
    this.lockedInFolders = lazy(() => services.resolver.replayedIn(node.paths, this.#asker));
  }

  async find(): Promise<void> {
    for (const link of this.#links) await this.services.resolver.find(link, this.#asker);
  }

  /** Without `download`, a parameter that needs a whole remote file is left out. */
  async resolve(download?: (source: Source) => Promise<FileRef>): Promise<ResolvedFiles> {
    for (const link of this.#links.filter((one) => !this.#resolved.has(one))) {
      if (link.is !== 'sources' && !download && link.patterns.some(({ text }) => isRemote(text))) continue;
      const sources = await this.services.resolver.sources(link, this.#asker);
      if (link.is === 'sources') {
        this.#resolved.set(link, sources);
        continue;
      }
      const files: FileRef[] = [];
      for (const source of sources)
        files.push(download && isRemote(source.location) ? await download(source) : fileOf(source));
      this.#resolved.set(link, link.is === 'file' ? files[0] : files.map((file) => ({ ...file, isShared: true })));
    }
    return this.#resolved;
  }
}
