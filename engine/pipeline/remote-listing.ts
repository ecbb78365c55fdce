import PQueue from 'p-queue';
import picomatch from 'picomatch';
import { groupBy } from '../../lib/algorithms/collections.js';
import { isNote } from '../../lib/formats/file-names.js';
import { below, type Entry, type Location } from '../../lib/io/locations/index.js';
import { UsageError } from '../../lib/messages/errors.js';
import { isRemote } from '../../lib/messages/paths.js';
import { plural } from '../../lib/messages/units.js';
import { HIDDEN, TABLE_MARKS, tableRefusal } from './listing.js';
import { exclusionOf, membersOf, type Pattern, unescaped, WILDCARD, withPlainParentheses } from './patterns.js';

/** Globs and folders in a bucket or on the hub. They pick what they would pick on a disk. */

const REQUESTS_AT_ONCE = 16;

/** A pattern without braces, as a folder to list and a test of the names below it. */
export interface Selector {
  readonly folder: string;
  /** What every name that passes begins with. */
  readonly startingWith: string;
  takes(name: string): boolean;
}

function isDataInFolder(steps: readonly string[]): boolean {
  return !steps.some((step) => HIDDEN.test(step)) && !isNote(steps[steps.length - 1]);
}

export function selectorOf(member: string): Selector {
  const wildcard = member.search(WILDCARD);
  if (wildcard < 0) {
    const folder = unescaped(member).replace(/\/+$/, '');
    return { folder, startingWith: '', takes: (name) => isDataInFolder(name.split('/')) };
  }
  const cut = member.lastIndexOf('/', wildcard);
  const rest = member.slice(cut + 1).replace(/\/+$/, '');
  const matches = picomatch(withPlainParentheses(rest), { nobrace: true });
  const isBare = /(^|\/)\*+$/.test(rest);
  const asksForHidden = /(^|\/)_/.test(rest);
  const takes = (name: string): boolean => {
    const steps = name.split('/');
    const shown = isBare ? steps : steps.slice(0, -1);
    if (!asksForHidden && shown.some((step) => step.startsWith('_'))) return false;
    if (matches(name)) return true;
    // A folder that matches stands for its files, as one that Spark named x.parquet does.
    const isFolder = (_: string, depth: number): boolean =>
      depth > 0 && matches(steps.slice(0, depth).join('/')) && isDataInFolder(steps.slice(depth));
    return (!isBare || member.endsWith('/')) && steps.some(isFolder);
  };
  return { folder: unescaped(member.slice(0, cut)), startingWith: unescaped(member.slice(cut + 1, wildcard)), takes };
}

/** The patterns that the braces of a remote one stand for. */
export function remoteMembersOf(text: string): string[] {
  return membersOf({ text, folder: '/' });
}

/** Exclusions are written for paths, so they see an address as a path below the root. */
export function remoteExclusionOf({ text, folder }: Pattern): (address: string) => boolean {
  const asPath = (address: string): string => `/${address.replace('://', ':/')}`;
  const covers = exclusionOf({ text: isRemote(text.slice(1)) ? `!${asPath(text.slice(1))}` : text, folder });
  return (address) => covers(asPath(address));
}

/** Turns one pattern into files. */
export class RemoteListing {
  constructor(
    private readonly location: Location,
    private readonly isExcluded: (address: string) => boolean,
  ) {}

  /** Sorted by code unit. `shown` gives an address as the user wrote it. */
  async filesOf(text: string, shown: (address: string) => string): Promise<Entry[]> {
    const queue = new PQueue({ concurrency: REQUESTS_AT_ONCE });
    // Braces before the first wildcard name things that must all be there. After it, they offer a choice.
    const groups = [...groupBy(remoteMembersOf(text), (member) => member.split(WILDCARD)[0]).values()];
    const found = await queue
      .addAll(groups.map((members) => () => this.#filesOfGroup(members)))
      .finally(() => queue.clear());
    const [first, ...others] = groups.filter(([member], at) => found[at].length === 0 && !this.isExcluded(member));
    if (first) {
      const more = others.length > 0 ? `, nor ${plural(others.length, 'other name')} in the braces` : '';
      throw new UsageError(`no file matches ${shown(first[0])}${more}`);
    }
    return found
      .flat()
      .filter(({ address }) => !this.isExcluded(address))
      .sort((left, right) => (left.address < right.address ? -1 : 1));
  }

  async #filesOfGroup(members: readonly string[]): Promise<Entry[]> {
    const [first] = members;
    const mayBeFile = /:\/\/[^/]+\/.*[^/]$/s.test(first);
    const isGlob = WILDCARD.test(first);
    const named = mayBeFile && !isGlob ? await this.location.stat(unescaped(first)) : undefined;
    // An empty object may only mark a folder.
    if (named?.size) return [named];
    const listed = await this.#listed(members.map(selectorOf));
    if (listed.length > 0) return listed;
    // A name that exists stands for itself, whatever signs it holds.
    const file = mayBeFile && isGlob ? await this.location.stat(first) : named;
    return file ? [file] : [];
  }

  async #listed(selectors: readonly Selector[]): Promise<Entry[]> {
    const [{ folder, startingWith }] = selectors;
    const files: Entry[] = [];
    const tables = new Map<string, string>();
    const noteTable = (name: string): void => {
      for (const [mark, table] of TABLE_MARKS) {
        const at = `/${name}/`.indexOf(`/${mark}/`);
        if (at >= 0) tables.set(below(folder, name.slice(0, at)), table);
      }
    };
    for await (const entry of this.location.list(folder, { startingWith })) {
      noteTable(entry.name);
      if (selectors.some(({ takes }) => takes(entry.name))) files.push(entry);
    }
    for (const [mark] of startingWith ? TABLE_MARKS : []) {
      for await (const { name } of this.location.list(folder, { startingWith: mark })) {
        noteTable(name);
        break;
      }
    }
    for (const [root, table] of tables) {
      if (files.some(({ address }) => address.startsWith(root) && !this.isExcluded(address)))
        throw tableRefusal(root.slice(0, -1), table);
    }
    return files;
  }
}
