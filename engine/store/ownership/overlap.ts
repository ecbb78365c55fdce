import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UsageError } from '../../../lib/messages/errors.js';
import { isOnS3, isRemote, shownPath } from '../../../lib/messages/paths.js';
import { FileLink } from '../../pipeline/links.js';
import { refuse } from '../../pipeline/located.js';
import type { Pipeline, StageNode } from '../../pipeline/pipeline.js';
import { isFile } from '../../pipeline/recipes.js';
import type { Store } from '../store.js';
import { STORE_ENTRIES } from './in-store.js';
import { isWithin, realPath } from './locations.js';

/** Refuses a destination that overlaps the store, the shared cache, another destination, or anything that the pipeline reads. */

interface Writer {
  readonly node: StageNode;
  readonly path: string;
  readonly real: string;
}

function overlaps(first: string, second: string): boolean {
  return isWithin(first, second) || isWithin(second, first);
}

/** A cache that is given a whole bucket claims only its own folder there. */
function cacheOverlap(real: string, { shared }: Store): string | undefined {
  if (!shared) return undefined;
  const { address, folder } = shared.remote;
  const claimed = /^s3:\/\/[^/]+$/i.test(address) ? folder : address;
  const spelled = (path: string): string => path.replace(/^s3:/i, 's3:');
  return overlaps(spelled(real), spelled(realPath(claimed)))
    ? `overlaps the shared cache in ${shownPath(claimed)}`
    : undefined;
}

/** Checks the path that an option of the command writes to. */
export function checkOutsideCache(path: string, option: string, store: Store): void {
  const overlap = cacheOverlap(realPath(resolve(path)), store);
  if (overlap) throw new UsageError(`${option}: ${shownPath(resolve(path))} ${overlap}. Name another path.`);
}

function writersOf(nodes: readonly StageNode[]): Writer[] {
  return nodes.flatMap((node) => node.destinations.map(({ path }) => ({ node, path, real: realPath(path) })));
}

function refuseWriter({ node, path }: Writer, cause: string): never {
  refuse(node.origin, `stage "${node.name}" writes to ${shownPath(path)}, ${cause}. Give it another destination.`);
}

/** The real paths of the local files that a stage reads, now or once the `future` files exist. */
async function filesReadBy({ links }: StageNode, future: readonly string[]): Promise<string[]> {
  const files: string[][] = [];
  for (const link of links.filter((one) => one instanceof FileLink)) {
    const local = link.patterns.filter(({ text, origin }) => !origin.missingVariable && !isRemote(text));
    const paths = local.map(({ text, origin }) => resolve(origin.folder, text));
    const isPlain = link.is === 'file' || paths.every(isFile);
    files.push(isPlain ? paths.map((path) => realPath(path)) : [...(await link.list(future)).real]);
  }
  return files.flat();
}

/** What a stage would read in buckets: the folders that it lists, and the `future` files that its patterns take. */
async function objectsReadBy({ links }: StageNode, future: readonly string[]): Promise<string[]> {
  const patterns = links.flatMap((link) => (link instanceof FileLink ? link.patterns : []));
  const inBuckets = patterns.filter(({ text }) => isOnS3(text));
  if (inBuckets.length === 0) return [];
  const { remoteExclusionOf, remoteMembersOf, selectorOf } = await import('../../pipeline/remote-listing.js');
  const exclusions = patterns
    .filter(({ text }) => text.startsWith('!'))
    .map(({ text, origin }) => remoteExclusionOf({ text, folder: origin.folder }));
  const kept = future.filter((file) => !exclusions.some((covers) => covers(file)));
  return inBuckets
    .flatMap(({ text }) => remoteMembersOf(text).map(selectorOf))
    .flatMap(({ folder, takes }) => [
      folder,
      ...kept.filter((file) => isWithin(file, folder) && takes(file.slice(folder.length + 1))),
    ]);
}

async function checkReader(reader: StageNode, writers: readonly Writer[], future: readonly string[]): Promise<void> {
  const files = [
    ...(await filesReadBy(
      reader,
      future.filter((file) => !isRemote(file)),
    )),
    ...(await objectsReadBy(reader, future)),
  ];
  const paths = reader.paths.map((path) => realPath(path));
  const { code, module } = reader.spec;
  const codeFile = code && module.startsWith('file:') ? realPath(fileURLToPath(module)) : undefined;
  for (const writer of writers) {
    const { real } = writer;
    const read = files.find((file) => isWithin(file, real)) ?? paths.find((path) => overlaps(path, real));
    if (read) refuseWriter(writer, `but stage "${reader.name}" would read ${shownPath(read)} as its input`);
    if (real === codeFile) refuseWriter(writer, `which is the code of stage "${reader.name}"`);
  }
}

/** Checks the destinations of the stages in `running` against the whole pipeline, by their real paths. */
export async function checkOverlaps(pipeline: Pipeline, running: readonly StageNode[], store: Store): Promise<void> {
  const writers = writersOf(running);
  if (writers.length === 0) return;
  const nodes = [...pipeline.nodes.values()];
  const areas = STORE_ENTRIES.map((area) => realPath(join(store.root, area)));
  const allWriters = writersOf(nodes);
  for (const writer of writers) {
    const { node, path, real } = writer;
    if (areas.some((area) => overlaps(real, area)))
      refuseWriter(writer, `which overlaps the store in ${shownPath(store.root)}`);
    const inCache = cacheOverlap(real, store);
    if (inCache) refuseWriter(writer, `which ${inCache}`);
    if (real === realPath(pipeline.request.file)) refuseWriter(writer, 'which is the pipeline itself');
    const other = allWriters.find((one) => (one.node !== node || one.path !== path) && overlaps(one.real, real));
    if (other) refuseWriter(writer, `which overlaps ${shownPath(other.path)}, where stage "${other.node.name}" writes`);
  }
  const future = running.flatMap(({ destinations, from }) => destinations.flatMap(({ files }) => files(from[0]?.kind)));
  const realFuture = future.map((file) => realPath(file));
  for (const reader of nodes) await checkReader(reader, writers, realFuture);
}
