import { dirname, relative } from 'node:path';
import glob from 'fast-glob';
import { Listing } from '../../engine/pipeline/listing.js';
import { isWithin } from '../../engine/store/ownership/locations.js';
import { groupBy } from '../../lib/algorithms/collections.js';
import { isRemote } from '../../lib/messages/paths.js';
import type { Selection } from './selection.js';

/** Spells a selection for `files`, as a folder or a glob where it can, so that files added later are read too. */

const ENDING = /(\.warc)?\.[a-z]+(\.(gz|zstd?|bz2|xz))?$/i;

/** A path as the pipeline file will hold it: relative, unless it is far from there. */
export function seenFrom(folder: string, path: string): string {
  const short = relative(folder, path) || '.';
  return short.startsWith('../..') ? path : short;
}

/** The pattern with what it must leave out, unless that is longer than the list of the files. */
function spelt(text: string, files: readonly string[], folder: string): string[] | undefined {
  const wanted = new Set(files);
  const others = new Listing([]).add({ text, folder });
  const extra = others.filter((file) => !wanted.has(file));
  if (others.length - extra.length < wanted.size || extra.length >= files.length) return undefined;
  const exclusion = (file: string): string => seenFrom(folder, file).replace(/^[^/]*$/, './$&');
  return [text, ...extra.map((file) => `!${exclusion(file)}`)];
}

function globsOf(files: readonly string[], folder: string): string[] {
  const groups = groupBy(files, (file) => (isRemote(file) ? file : `${dirname(file)}/${ENDING.exec(file)?.[0]}`));
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (isRemote(first)) return group;
    const text = `${glob.escapePath(seenFrom(folder, dirname(first)))}/*${ENDING.exec(first)?.[0] ?? ''}`;
    return (group.length > 1 && spelt(text, group, folder)) || group.map((file) => seenFrom(folder, file));
  });
}

export function patternsOf({ files, folders }: Selection, folder: string): string[] {
  // The store and the export will lie beside the pipeline, so a folder that holds it cannot be read whole.
  const roots = folders.filter((root) => !isWithin(folder, root));
  const groups = groupBy(files, (file) => roots.find((root) => isWithin(file, root)));
  return [...groups].flatMap(([root, group]) => {
    const isNested = root && group.some((file) => dirname(file) !== root);
    return (isNested && spelt(seenFrom(folder, root), group, folder)) || globsOf(group, folder);
  });
}
