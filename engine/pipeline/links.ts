import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../lib/messages/errors.js';
import { isListedRemotely, isOnS3, isRemote, isUrl, shownPath } from '../../lib/messages/paths.js';
import type { Kind } from '../../schemas/kinds.js';
import { schemeOf } from '../store/ownership/locations.js';
import { askFor, type Located, locatedAt, type MissingVariable, type Origin, refuse } from './located.js';
import type { Names } from './names.js';
import { splitAtOutput } from './outputs.js';
import { Reference } from './params.js';
import type { Pattern } from './patterns.js';
import { isFile } from './recipes.js';

/**
 * A link is a parameter's reference to files or to another stage. A run replaces each link by the files or the result.
 */

const ANY_LOCATION = 'Name a local path, or an address that begins with http://, https://, s3:// or hf://.';

/** Gives the addresses that a pattern in a bucket or on the hub stands for. */
type ListRemote = (text: string, exclusions: readonly Pattern[]) => Promise<string[]>;

function refuseScheme(text: string, origin: Origin, advice: string): void {
  const scheme = schemeOf(text);
  if (scheme && !text.startsWith(`${scheme}://`))
    refuse(origin, `${scheme}: must be followed by two slashes. ${advice}`);
  if (scheme) refuse(origin, `the scheme ${scheme}:// is not supported here. ${advice}`);
}

function checkForm(text: string, origin: Origin): void {
  if (origin.missingVariable) refuse(origin, askFor(origin.missingVariable));
  if (!isRemote(text)) refuseScheme(text, origin, ANY_LOCATION);
  else if (isUrl(text) && !URL.canParse(text)) refuse(origin, `${text} is not a valid URL`);
}

export function refuseUnknownStage(name: string, origin: Origin, names: Names): never {
  if (origin.missingVariable) refuse(origin, askFor(origin.missingVariable));
  const isPath = /[./]/.test(name) && existsSync(resolve(origin.folder, name));
  const advice = 'Name a stage that reads it. A recipe that has a variable "folder" reads its corpora from there.';
  return refuse(
    origin,
    isPath ? `there is no stage "${name}", only a file. ${advice}` : names.unknown(name, origin.prefix),
  );
}

/** Adds the place in the pipeline to a refusal. */
async function refusingAt<Result>(origin: Origin, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UsageError) refuse(origin, error.message);
    throw error;
  }
}

export class StageLink {
  constructor(
    readonly origin: Origin,
    readonly name: string,
    readonly kinds: readonly Kind[],
    readonly part?: string,
    /** Set when the parameter is one file of that stage's folder. */
    readonly file?: string,
  ) {}
}

export class FileLink {
  /** Paths and remote addresses, once `find` has run. */
  locations: string[] = [];

  constructor(
    readonly is: 'file' | 'shared-files' | 'sources',
    readonly patterns: readonly { text: string; origin: Origin }[],
    private readonly hint = '',
  ) {}

  /** The required variable that would name these files, if it has no value. */
  get missingVariable(): MissingVariable | undefined {
    return this.patterns.find(({ origin }) => origin.missingVariable)?.origin.missingVariable;
  }

  /** Looks for the files. Only the stages that a command needs must have theirs. */
  async find(listRemote?: ListRemote): Promise<void> {
    for (const { text, origin } of this.patterns) checkForm(text, origin);
    const [{ text, origin }, other] = this.patterns;
    const path = resolve(origin.folder, text);
    const isPattern = isListedRemotely(text) || (/[*?]/.test(text) && !existsSync(path));
    if (!other && isUrl(text)) this.locations = [text];
    else if (!other && isFile(path)) this.locations = [path];
    else if (this.is !== 'file' || isPattern) this.locations = (await this.list(undefined, listRemote)).locations;
    else if (existsSync(path)) refuse(origin, `${shownPath(path)} is a folder. Name one file.`);
    else refuse(origin, `there is no file ${shownPath(path)}${this.hint}`);
    const { length } = this.locations;
    if (length === 0) refuse(origin, 'no file is left once those of each !pattern are left out');
    if (length > 1 && this.is === 'file') refuse(origin, `${text} stands for ${length} files. Name one file.`);
  }

  /**
   * What the patterns stand for, now or once the files at the real paths `future` exist. Without `listRemote`, those in
   * buckets and on the hub are left out.
   */
  async list(
    future?: readonly string[],
    listRemote?: ListRemote,
  ): Promise<{ locations: string[]; real: ReadonlySet<string> }> {
    const [{ Listing }, { isExclusion }] = await Promise.all([import('./listing.js'), import('./patterns.js')]);
    const listing = new Listing(future);
    const patterns = this.patterns
      .filter(({ origin }) => !origin.missingVariable)
      .map(({ text, origin }) => ({ text, origin, folder: origin.folder }));
    const [exclusions, others] = [patterns.filter(isExclusion), patterns.filter((one) => !isExclusion(one))];
    for (const pattern of exclusions) await refusingAt(pattern.origin, () => listing.exclude(pattern));
    const filesOf = (pattern: Pattern): string[] | Promise<string[]> => {
      if (isListedRemotely(pattern.text)) return listRemote?.(pattern.text, exclusions) ?? [];
      return isUrl(pattern.text) ? [pattern.text] : listing.add(pattern);
    };
    const locations: string[][] = [];
    for (const pattern of others) locations.push(await refusingAt(pattern.origin, () => filesOf(pattern)));
    return { locations: [...new Set(locations.flat())], real: listing.real };
  }
}

export type Link = StageLink | FileLink;

/** The links that replace one item of a list, when its name stands for several stages. */
class LinkList {
  constructor(readonly items: readonly StageLink[]) {}
}

/** Copies parameters, with each item that `isItem` picks replaced. */
export function replaceAll<Item>(
  value: unknown,
  isItem: (value: unknown) => value is Item,
  replace: (item: Item, path: PropertyKey[]) => unknown,
  path: PropertyKey[] = [],
): unknown {
  if (isItem(value)) return replace(value, path);
  if (value === null || typeof value !== 'object') return value;
  const inner = (item: unknown, step: PropertyKey): unknown => replaceAll(item, isItem, replace, [...path, step]);
  if (Array.isArray(value))
    return value.map(inner).flatMap((item): unknown => (item instanceof LinkList ? item.items : [item]));
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, inner(item, name)]));
}

export function isLink(value: unknown): value is Link {
  return value instanceof StageLink || value instanceof FileLink;
}

function linkOf(
  { target, texts }: Reference,
  written: Located,
  names: Names,
  isInList: boolean,
): Link | LinkList | string {
  const [text] = texts;
  const { origin } = written;
  if (target.is === 'path' || target.is === 'destination') {
    if (isOnS3(text) && /\/\.\.?(\/|$)/.test(text))
      refuse(origin, `a bucket has no folders "." and "..", so write ${text} without them`);
    if (target.is === 'path' ? isRemote(text) : isOnS3(text)) return text.replace(/\/+$/, '');
    refuseScheme(
      text,
      origin,
      target.is === 'path' ? ANY_LOCATION : 'Name a local path, or one that begins with s3://.',
    );
    return resolve(origin.folder, text);
  }
  if (!('kinds' in target)) {
    const patterns = texts.map((pattern, index) => ({ text: pattern, origin: locatedAt(written, [index]).origin }));
    return new FileLink(target.is, patterns);
  }
  const [name, part] = splitAtOutput(text);
  const found = names.find(name, origin.prefix);
  const file = target.is === 'file-or-stage' ? target.file : undefined;
  if (found.length > 1 && isInList)
    return new LinkList(found.map((stage) => new StageLink(origin, stage, target.kinds, part, file)));
  if (found.length > 1)
    refuse(origin, `"${name}" stands for ${found.length} stages, where one is expected, such as "${found[0]}"`);
  if (found.length === 1) return new StageLink(origin, found[0], target.kinds, part, file);
  if (target.is === 'stage') refuseUnknownStage(name, origin, names);
  const unknown = names.unknown(name, origin.prefix);
  return new FileLink('file', [{ text, origin }], /[./]/.test(text) ? '' : `, and ${unknown}`);
}

/** Where a stage writes outside the store. */
export interface DestinationPath {
  readonly path: string;
  /** Examples of the files that it would write there, to check against the pipeline's globs. */
  files(input?: Kind): readonly string[];
}

interface LinkedParams {
  readonly params: unknown;
  readonly links: Link[];
  readonly destinations: DestinationPath[];
  readonly paths: string[];
}

/** Turns the references among parsed parameters into links. */
export function link(params: unknown, written: Located, names: Names): LinkedParams {
  const links: Link[] = [];
  const destinations: DestinationPath[] = [];
  const paths: string[] = [];
  const isReference = (value: unknown): value is Reference => value instanceof Reference;
  const linked = replaceAll(params, isReference, (reference, path) => {
    const { target } = reference;
    const made = linkOf(reference, locatedAt(written, path), names, typeof path.at(-1) === 'number');
    if (made instanceof LinkList) links.push(...made.items);
    else if (isLink(made)) links.push(made);
    else if (target.is === 'destination')
      destinations.push({ path: made, files: (input) => target.filesAt(made, params as object, input) });
    else paths.push(made);
    return made;
  });
  return { params: linked, links, destinations, paths };
}
