import { createHash } from 'node:crypto';
import { isAbsolute, relative } from 'node:path';
import { isRemote } from '../../lib/messages/paths.js';
import { FileLink, isLink, replaceAll, StageLink } from '../pipeline/links.js';
import { outputFolder } from '../pipeline/outputs.js';
import type { StageNode } from '../pipeline/pipeline.js';
import type { Definition, ManifestInput, SourceFile } from '../store/manifest.js';
import type { StoredFile } from '../store/record.js';
import { canonical } from '../task/key.js';
import type { FileRef, Json, Source } from '../task/values.js';
import type { StageRun } from './stage-run.js';

/** Describes a stage of a pipeline as its manifest records it. */

export type ResolvedFiles = ReadonlyMap<FileLink, FileRef | readonly (FileRef | Source)[]>;

/** An input of a manifest, as far as it is known before that input's stage has finished. */
export type Edge = Pick<ManifestInput, 'parameter' | 'name' | 'folder'>;

/** One hash for a list of files, so that a crawl's thousands of names do not swell the manifest. */
export function filesSetting(files: Iterable<Json>): string {
  const hash = createHash('sha256');
  for (const file of files) hash.update(`${file}\n`);
  return `sha256:${hash.digest('hex')}`;
}

/** A path as a manifest holds it, so that the project can move. `folder` is the pipeline's. */
export function nameFrom(folder: string, location: string): string {
  if (location.startsWith(`${folder}/`)) return location.slice(folder.length + 1);
  return isAbsolute(location) ? relative(folder, location) : location;
}

function* canonicalEach(sources: readonly (FileRef | Source)[]): Generator<Json> {
  for (const source of sources) yield canonical(source);
}

function linksByParameter({ params }: StageNode): [string, FileLink | StageLink][] {
  const links: [string, FileLink | StageLink][] = [];
  replaceAll(params, isLink, (link, [parameter]) => links.push([String(parameter), link]));
  return links;
}

export function partsOf({ stage, params }: StageNode): Record<string, string> | undefined {
  const parts = stage.parts?.(params as never);
  return parts && Object.fromEntries(Object.entries(parts).map(([part, folder]) => [part, folder.replace(/\/$/, '')]));
}

export function partFolder(node: StageNode, part: string | undefined): string | undefined {
  if (part === undefined) return undefined;
  return node.stage.outputs ? outputFolder(part) : partsOf(node)?.[part];
}

/** `from` comes first, then the parameters by name. */
export function edgesOf(node: StageNode): Edge[] {
  const linked = linksByParameter(node).flatMap(([parameter, link]) => {
    if (!(link instanceof StageLink)) return [];
    const need = node.needs.find(({ name }) => name === link.name) as StageNode;
    return { parameter, name: link.name, folder: partFolder(need, link.part) };
  });
  linked.sort((left, right) => Number(left.parameter > right.parameter) - Number(left.parameter < right.parameter));
  const from = node.from.map((input, at) => ({
    parameter: 'from',
    name: input.name,
    folder: partFolder(input, node.pickedOutputs[at]),
  }));
  return [...from, ...linked];
}

export function definitionOf(node: StageNode, files: ResolvedFiles, folder: string, trial?: number): Definition {
  const { name: use, version, code, imports, keepsRejects, compression } = node.spec;
  const settingOf = (link: FileLink | StageLink): unknown => {
    const found = link instanceof FileLink ? files.get(link) : undefined;
    return Array.isArray(found) ? filesSetting(canonicalEach(found)) : found;
  };
  const isStages = (value: unknown): boolean => [value].flat().some((item) => item instanceof StageLink);
  const settings = Object.entries(node.params as object)
    .filter(([, value]) => !isStages(value))
    .map(([name, value]) => {
      const isInProject = typeof value === 'string' && value.startsWith(`${folder}/`);
      return [name, isInProject ? nameFrom(folder, value) : replaceAll(value, isLink, settingOf)];
    });
  return {
    ...{ use, version, code, imports, keepsRejects, compression, trial },
    settings: canonical(Object.fromEntries(settings)) as Definition['settings'],
    written: node.written.toSorted(),
  };
}

/** A definition holds the absolute path of a folder outside the project. A lock and a key must be the same on any machine. */
export function withRelativePaths(definition: Definition, { node, services }: StageRun): Definition {
  const settings = Object.entries(definition.settings).map(([name, value]) => [
    name,
    typeof value === 'string' && node.paths.includes(value) ? nameFrom(services.projectFolder, value) : value,
  ]);
  return { ...definition, settings: Object.fromEntries(settings) };
}

/** The files that the parameters name, then the others in `filesRead`, which also has what each URL gave. */
export function* sourcesOf(
  node: StageNode,
  files: ResolvedFiles,
  folder: string,
  filesRead: ReadonlyMap<string, Partial<StoredFile>> = new Map(),
): Generator<SourceFile> {
  const others = new Map(filesRead);
  for (const [parameter, link] of linksByParameter(node)) {
    const found = link instanceof FileLink ? files.get(link) : undefined;
    for (const file of found ? [found].flat() : []) {
      const location = 'location' in file ? file.location : isRemote(file.name) ? file.name : file.path;
      const known = 'location' in file ? { sha256: file.stamp ? file.identity : file.expectedSha256 } : file;
      const { sha256, size = file.size }: Partial<StoredFile> = filesRead.get(location) ?? known;
      others.delete(location);
      const version = 'location' in file && !file.expectedSha256 ? file.listedVersion : undefined;
      yield { parameter, name: nameFrom(folder, location), sha256, size, version };
    }
  }
  for (const [location, { sha256, size }] of others) yield { name: nameFrom(folder, location), sha256, size };
}
