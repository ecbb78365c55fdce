import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { Listing } from '../../engine/pipeline/listing.js';
import { isExclusion, kindAt } from '../../engine/pipeline/patterns.js';
import { localPath } from '../../engine/store/ownership/locations.js';
import { groupBy, memoised, sum } from '../../lib/algorithms/collections.js';
import { documentFormatOf } from '../../lib/formats/document-files.js';
import { isNote, unpackedName } from '../../lib/formats/file-names.js';
import type { TextUnit } from '../../lib/formats/plain-text.js';
import { UsageError } from '../../lib/messages/errors.js';
import { isRemote, shownPath } from '../../lib/messages/paths.js';
import type { Reader } from './starter.js';
import { MOST_BOOK_BYTES, type Survey, survey } from './survey.js';

/** Which of the user's files are the corpus, and how to read them. */

export interface Selection {
  readonly reader: Reader;
  readonly files: string[];
  /** The folders that were named. */
  readonly folders: string[];
  /** By path, with the reason. */
  readonly left: Map<string, string>;
  readonly document?: TextUnit;
  readonly textColumn?: string;
}

/** How many files of each kind are opened. The others are assumed to be like them. */
const SURVEYED_FILES = 20;
const KINDS = 'WARC, WET, XML, JSON, CSV, Parquet or text';

function readerOf(location: string): Reader | undefined {
  const name = unpackedName(location);
  if (name.endsWith('.wet')) return 'crawl-sample';
  if (name.endsWith('.warc')) return 'warc';
  if (/\.xml(-p\d+p\d+)?$/.test(name)) return 'wikipedia';
  return documentFormatOf(location) && 'read';
}

/** Whether a folder below `root` is, or lies in, what affinage or npm wrote. */
function isToolFolder(folder: string, root: string, known: Map<string, boolean>): boolean {
  if (!relative(root, folder)) return false;
  return memoised(known, folder, () => {
    const isMarked = ['store.json', '.affinage-export'].some((mark) => existsSync(join(folder, mark)));
    return isMarked || basename(folder) === 'node_modules' || isToolFolder(dirname(folder), root, known);
  });
}

function readerOfAll(files: readonly string[]): Reader {
  const [[reader, [first]], other] = groupBy(files, readerOf);
  const unknown = files.find((file) => !readerOf(file));
  if (!reader || unknown)
    throw new UsageError(
      `${shownPath(unknown ?? first)}: its extension is none of .warc, .wet, .xml, .jsonl, .json, .csv, .tsv, .parquet and .txt`,
    );
  if (other)
    throw new UsageError(`${shownPath(first)} and ${shownPath(other[1][0])} need different readers. Give one kind.`);
  return reader;
}

/** The files of a folder or a glob that may be corpus. The others go to `left`. */
function sift(found: readonly string[], folder: string | undefined, left: Map<string, string>): string[] {
  const known = new Map<string, boolean>();
  for (const file of found) {
    const name = basename(file);
    if (folder && isToolFolder(dirname(file), folder, known)) left.set(file, 'in a store, an export or node_modules');
    else if (isNote(name) || /^package(-lock)?\.json$/.test(name)) left.set(file, 'a note on the data');
    else if (!readerOf(file)) left.set(file, `not ${KINDS}`);
  }
  const data = found.filter((file) => !left.has(file));
  const sizeOf = (files: string[]): number => sum(files, (file) => statSync(file).size);
  const kinds = [...groupBy(data, readerOf)];
  if (!folder || kinds.length < 2) return data;
  // Beside a crawl or a dump lie lists and indexes, and beside a corpus there may be a small XML file.
  const [, main] =
    kinds.find(([reader]) => reader === 'warc') ??
    kinds.find(([reader]) => reader === 'crawl-sample') ??
    kinds.sort((a, b) => sizeOf(b[1]) - sizeOf(a[1]))[0];
  for (const file of data) if (readerOf(file) !== readerOf(main[0])) left.set(file, 'for another reader');
  return main;
}

async function surveyAll(files: readonly string[]): Promise<Map<string, Survey>> {
  const surveys = new Map<string, Survey>();
  for (const group of groupBy(
    files.filter((file) => !isRemote(file)),
    documentFormatOf,
  ).values()) {
    // A file that describes the others tends to be the smallest.
    const bySize = group.map((file) => ({ file, size: statSync(file).size })).sort((a, b) => a.size - b.size);
    const sample = new Set([...bySize.slice(0, SURVEYED_FILES / 2), ...bySize.slice(-SURVEYED_FILES / 2)]);
    for (const { file } of sample) surveys.set(file, await survey(file));
  }
  return surveys;
}

/**
 * The unit of document that suits most of the text. Books need a smaller share, since cutting them into lines would
 * lose text.
 */
function unitOfAll(surveys: Map<string, Survey>): TextUnit | undefined {
  const texts = [...surveys].flatMap(([file, { unit }]) => (unit ? { unit, size: statSync(file).size } : []));
  const bytesIn = (unit: TextUnit): number => sum(texts, (text) => (text.unit === unit ? text.size : 0));
  const [unit] = (['line', 'paragraph', 'file'] as const).toSorted((one, other) => bytesIn(other) - bytesIn(one));
  const fits = texts.every(({ size }) => size <= MOST_BOOK_BYTES);
  if (fits && bytesIn('file') > bytesIn(unit) / 10) return 'file';
  return unit === 'line' ? undefined : 'paragraph';
}

/** The column to name, if the files have none of the usual ones. Records with no text in it go to `left`. */
function textColumnOf(
  files: readonly string[],
  surveys: Map<string, Survey>,
  left: Map<string, string>,
): string | undefined {
  const odd = [...surveys].filter(([, { hasTextColumn }]) => hasTextColumn === false);
  const sizeOf = (entries: [string, Survey][]): number => sum(entries, ([file]) => statSync(file).size);
  const hasUsual = [...surveys.values()].some(({ hasTextColumn }) => hasTextColumn);
  const isMain = !hasUsual && (files.length === odd.length || sizeOf(odd) * 2 > sizeOf([...surveys]));
  const column = isMain ? odd.findLast(([, { longestColumn }]) => longestColumn)?.[1].longestColumn : undefined;
  for (const [file, { longestColumn }] of odd) {
    if (!column || longestColumn !== column) left.set(file, `no column "${column ?? 'text'}"`);
  }
  return column;
}

export async function select(given: readonly string[]): Promise<Selection> {
  const listing = new Listing();
  const patterns = given.map((text) => ({ text, folder: process.cwd() }));
  for (const pattern of patterns.filter(isExclusion)) listing.exclude(pattern);
  const left = new Map<string, string>();
  const folders: string[] = [];
  const found = patterns
    .filter((pattern) => !isExclusion(pattern))
    .flatMap((pattern) => {
      if (isRemote(pattern.text)) return pattern.text;
      const path = localPath(pattern.text, 'init');
      const kind = kindAt(path);
      if (kind === 'folder') folders.push(path);
      const files = listing.add(pattern);
      // The shell has already turned "data/*" into names.
      if (kind === 'file' && (given.length === 1 || !(isNote(basename(path)) || basename(path).startsWith('_'))))
        return files;
      return sift(files, kind === 'folder' ? path : undefined, left);
    });
  for (const note of listing.notes) left.set(note, 'a note on the data');
  const data = [...new Set(found)];
  if (data.length === 0) throw new UsageError(`there is no ${KINDS} file at ${given.join(', ')}`);
  const reader = readerOfAll(data);
  const surveys = reader === 'read' ? await surveyAll(data) : new Map<string, Survey>();
  const textColumn = textColumnOf(data, surveys, left);
  const files = data.filter((file) => !left.has(file));
  if (files.length === 0) throw new UsageError(`${shownPath(data[0])}: none of its columns holds text`);
  return { reader, files, folders, left, textColumn, document: unitOfAll(surveys) };
}
