import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { Destination, entryAt } from '../engine/store/ownership/destination.js';
import { inFolder, removeDrafts, writeDraft, writeWhole } from '../engine/store/ownership/drafts.js';
import type { OwnedFile } from '../engine/store/ownership/noted-folder.js';
import { sha256 } from '../lib/algorithms/hashing.js';
import { UsageError } from '../lib/messages/errors.js';
import { shownPath } from '../lib/messages/paths.js';
import type { Report } from './page.js';

/** Writes the page and its files over an earlier report, and over nothing else. */

const NOTE_NAME = '.affinage-report';
const DOCTYPE = '<!doctype html>\n';
/** A page is passed around alone, so it carries its own hash, where the files beside it have a note. */
const SEAL = /(?<=^<!doctype html>\n)<!-- affinage report ([\da-f]{64}) -->\n/;
const UNSEALED_PAGE =
  /^<!doctype html>\n<html lang="en">.*<p class="brand">affinage report<.*<\/main><\/body><\/html>\n$/s;
const LARGEST_PAGE_BYTES = 500_000_000;

type Warn = (message: string) => void;

function sealed(page: string): string {
  return `${DOCTYPE}<!-- affinage report ${sha256(page)} -->\n${page.slice(DOCTYPE.length)}`;
}

/** The report that is about to be replaced, or '' if there is none. Anything else there is refused. */
function earlierPage(path: string): string {
  const entry = entryAt(path);
  if (!entry) return '';
  const page = entry.isFile() && entry.size < LARGEST_PAGE_BYTES ? readFileSync(path, 'utf8') : '';
  const hash = SEAL.exec(page)?.[1];
  if (hash ? hash === sha256(page.replace(SEAL, '')) : UNSEALED_PAGE.test(page)) return page;
  const cause = hash ? 'changed after affinage wrote it' : 'exists, and is not a report of affinage';
  throw new UsageError(`${shownPath(path)} ${cause}. Move it, or name another file with "affinage report --out".`);
}

/** A page embeds each of its tables and curves, which tells its files from the user's where there is no note. */
function filesEmbeddedIn(page: string, folder: string): OwnedFile[] {
  if (!page || !entryAt(folder)?.isDirectory()) return [];
  return readdirSync(folder).flatMap((name) => {
    const entry = entryAt(join(folder, name));
    if (!entry?.isFile() || entry.size > 4 * page.length) return [];
    const bytes = readFileSync(join(folder, name));
    const embedded =
      extname(name) === '.svg'
        ? /^(<svg.*)<style>[^<]*<\/style><\/svg>\n$/s.exec(bytes.toString())?.[1].concat('</svg>')
        : `download="${name}" href="data:text/plain;charset=utf-8;base64,${bytes.toString('base64')}"`;
    return embedded && page.includes(embedded) ? { name, size: bytes.length, sha256: sha256(bytes) } : [];
  });
}

function saveFiles(folder: string, files: Report['files'], pageBefore: string, warn: Warn): void {
  inFolder(folder, () => mkdirSync(folder, { recursive: true }));
  const destination = new Destination(folder, NOTE_NAME, () => filesEmbeddedIn(pageBefore, folder));
  const written: OwnedFile[] = [];
  for (const [name, text] of files) {
    const bytes = Buffer.from(text);
    const file = { name, size: bytes.length, sha256: sha256(bytes) };
    if (destination.holds(file)) written.push(file);
    else if (['absent', 'own'].includes(destination.stateOf(name))) written.push(writeDraft(folder, name, [bytes]));
    else warn(`${shownPath(join(folder, name))} is yours, so it stays as it is. Move it to get the new one.`);
  }
  const stale = destination.intact.map(({ name }) => name).filter((name) => !files.has(name));
  if (written.length + destination.names.length === 0) return;
  destination.commit(written, stale, []);
  destination.removeDrafts((name) => files.has(name));
}

export function saveReport(path: string, { page, files }: Report, warn: Warn): void {
  saveFiles(`${path.replace(/\.html?$/i, '')}.files`, files, earlierPage(path), warn);
  writeWhole(dirname(path), basename(path), sealed(page));
  removeDrafts(dirname(path), (name) => name === basename(path));
}
