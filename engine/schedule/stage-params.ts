import { lazy } from '../../lib/algorithms/collections.js';
import { type DataError, UserError } from '../../lib/messages/errors.js';
import { absenceOf } from '../lock/presence.js';
import { isLink, replaceAll, StageLink } from '../pipeline/links.js';
import { refuse } from '../pipeline/located.js';
import type { StageNode } from '../pipeline/pipeline.js';
import type { RunInfo } from '../pipeline/stage.js';
import type { Definition, SourceFile } from '../store/manifest.js';
import type { FileRef, Input, Source } from '../task/values.js';
import { definitionOf, partFolder, type ResolvedFiles, sourcesOf } from './definition.js';
import { withStageName } from './failures.js';
import type { FlowRun } from './flow.js';
import { linkedResult } from './inputs.js';
import { StageFiles } from './stage-files.js';
import type { StageServices } from './stage-run.js';

type Results = ReadonlyMap<string, Input | undefined>;

/** A stage's parameters in one run, with the files and results that their links stand for. */
export class StageParams {
  readonly #files: StageFiles;
  /** All the files, once the remote ones that are needed whole have been downloaded. */
  readonly #allFiles: () => Promise<ResolvedFiles>;

  constructor(
    private readonly node: StageNode,
    private readonly services: StageServices,
    private readonly info: RunInfo,
    download: (source: Source) => Promise<FileRef>,
  ) {
    this.#files = new StageFiles(node, services, info.note);
    this.#allFiles = lazy(() => this.#files.resolve(download));
  }

  /** Finds the files and lets the stage check them, before anything runs. */
  async check(): Promise<void> {
    const { name, stage, origin } = this.node;
    await this.#files.find();
    if (!stage.check && !this.services.lock) return;
    try {
      const files = await this.#files.resolve();
      if (!(await this.absence())) await stage.check?.(this.#unlinked(files), this.info);
    } catch (error) {
      if (error instanceof UserError && error.exitStatus === 2) refuse(origin, `stage "${name}": ${error.message}`);
      throw withStageName(name, error);
    }
  }

  /** In a locked run, the error for a file of the stage that is not there. It is thrown only if the file is needed. */
  async absence(): Promise<DataError | undefined> {
    const { lock, store } = this.services;
    if (!lock) return undefined;
    const named = [...(await this.#files.resolve()).values()].flat();
    return absenceOf([...named, ...(await this.#files.lockedInFolders())], store);
  }

  /** The parameters, with files and the `results` of other stages in place of the links to them. */
  async values(results?: Results): Promise<Record<string, unknown>> {
    return this.#unlinked(await this.#allFiles(), results);
  }

  async definition(): Promise<Definition> {
    const { projectFolder, trial } = this.services;
    return definitionOf(this.node, await this.#allFiles(), projectFolder, trial);
  }

  async sources(filesRead?: FlowRun['filesRead']): Promise<Iterable<SourceFile>> {
    return sourcesOf(this.node, await this.#allFiles(), this.services.projectFolder, filesRead);
  }

  #unlinked(files: ResolvedFiles, results?: Results): Record<string, unknown> {
    const { runOf, trial } = this.services;
    return replaceAll(this.node.params, isLink, (link) => {
      if (!(link instanceof StageLink)) return files.get(link);
      const result = results?.get(link.name);
      const folder = partFolder(runOf(link.name).node, link.part);
      return result && linkedResult(result, link.name, { folder, file: link.file, isTrial: trial !== undefined });
    }) as Record<string, unknown>;
  }
}
