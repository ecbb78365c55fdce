import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../lib/algorithms/collections.js';
import { parseHubAddress, repoPath } from '../../lib/io/locations/hub-address.js';
import { isOnHub } from '../../lib/messages/paths.js';
import { isWholeDocument, readList } from '../store/documents.js';
import type { Definition, Manifest, ManifestInput, SourceFile } from '../store/manifest.js';
import type { Store } from '../store/store.js';
import type { Json } from '../task/values.js';

/** In words, how a stage differs from what it was. */

const MOST_NAMES = 3;

interface Today {
  readonly definition: Definition;
  readonly inputs: readonly (Pick<ManifestInput, 'parameter' | 'name'> & { readonly digest?: string })[];
  readonly sources: Iterable<SourceFile>;
}

export function listed(files: readonly SourceFile[], one: string, several: string): string[] {
  if (files.length === 0) return [];
  const names = files.slice(0, MOST_NAMES).map(({ name = 'a file' }) => name);
  const rest = files.length > MOST_NAMES ? ` and ${files.length - MOST_NAMES} more` : '';
  return [`${names.join(', ')}${rest} ${files.length === 1 ? one : several}`];
}

/** What a file is known by before it is read. */
function markOf({ version, sha256 }: SourceFile): string | undefined {
  return version ?? sha256;
}

/** A file on the hub is the same file at another commit. */
function withoutCommit(file: SourceFile): SourceFile {
  if (!file.name || !isOnHub(file.name)) return file;
  const address = parseHubAddress(file.name);
  return { ...file, name: `hf://${repoPath(address)}/${address.path}` };
}

function fileChanges(parameter: string, then: readonly SourceFile[], now: readonly SourceFile[]): string {
  const [before, after] = [then, now].map((files) => files.map(withoutCommit));
  const [oldNames, newNames] = [before, after].map((files) => new Set(files.map(({ name }) => name)));
  const [oldMarks, newMarks] = [before, after].map((files) => new Set(files.map(markOf)));
  const other = after.filter((file) => (markOf(file) ? !oldMarks.has(markOf(file)) : !oldNames.has(file.name)));
  const gone = before.filter((file) => file.name && !newNames.has(file.name) && !newMarks.has(markOf(file)));
  const areNamed = !oldNames.has(undefined);
  const changes = [
    ...listed(
      other.filter(({ name }) => oldNames.has(name)),
      'has changed',
      'have changed',
    ),
    ...listed(
      other.filter(({ name }) => areNamed && !oldNames.has(name)),
      'is new',
      'are new',
    ),
    ...listed(areNamed ? [] : other, 'is new or has changed', 'are new or have changed'),
    ...listed(gone, 'is gone', 'are gone'),
  ];
  const isReordered = before.length === after.length && after.every(markOf);
  return `${parameter}: ${changes.join(', ') || (isReordered ? 'in another order' : 'not the same as before')}`;
}

export function settingChange(name: string, before: Json | undefined, after: Json | undefined): string {
  const [old, now] = [before, after].map((value) => JSON.stringify(value) ?? 'unset');
  return `${name} changed from ${old} to ${now}`.replaceAll('"', '');
}

function settingsOf({ use, version, keepsRejects, compression, settings }: Definition): Record<string, Json> {
  return { use, version, 'keep-rejected': keepsRejects, 'shard-codec': compression, ...settings };
}

export function changesSince(store: Store, last: Manifest, { definition, inputs, sources }: Today): string[] {
  const [before, after] = [last.definition, definition].map(settingsOf);
  const isListed = last.sources.every((piece) => isWholeDocument(store, 'lists', piece));
  const oldFiles = groupBy(isListed ? readList(store, last.sources) : [], (file) => file.parameter);
  const newFiles = groupBy(sources, (file) => file.parameter);
  const settings = Object.keys({ ...before, ...after })
    .filter((name) => !isDeepStrictEqual(before[name], after[name]))
    .map((name) =>
      oldFiles.has(name) || newFiles.has(name)
        ? fileChanges(name, oldFiles.get(name) ?? [], newFiles.get(name) ?? [])
        : settingChange(name, before[name], after[name]),
    );
  const known = last.inputs.map(({ digest }) => digest);
  const others = inputs.filter(({ digest }) => digest && !known.includes(digest));
  const isRearranged = others.length === 0 && known.join() !== inputs.map(({ digest }) => digest).join();
  return [
    ...(last.definition.code !== definition.code ? ['its file has changed'] : []),
    ...(last.definition.imports !== definition.imports ? ['what it imports has changed'] : []),
    ...settings,
    ...new Set(others.map(({ name }) => `its input ${name} has other rows`)),
    ...(isRearranged ? ['from changed'] : []),
  ];
}
