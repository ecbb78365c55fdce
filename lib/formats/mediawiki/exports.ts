import { download } from '../../io/http.js';
import { DataError } from '../../messages/errors.js';
import { publicUrl } from '../../messages/secrets.js';

/**
 * Wikimedia's monthly exports of each page's current text. A month's folder holds a file for each range of pages, and
 * gets its `SHA256SUMS` once it is complete. See wikitech.wikimedia.org/wiki/MediaWiki_Content_File_Exports.
 */

export interface WikiExport {
  readonly baseUrl: string;
  readonly wiki: string;
  /** As the user wrote it. */
  readonly date: string;
}

const EXPORTS = 'other/mediawiki_content_current';
const FOLDER = new RegExp(`^(https?://.+)/${EXPORTS}/([\\w-]+)(?:/(latest|[\\d-]+)(?:/xml/bzip2)?)?/?$`);
const MONTHS_TRIED = 12;
const MOST_PAGE_BYTES = 10_000_000;
/** The wikis that are older than their language's code. */
const OLDER_NAMES = new Map(
  Object.entries({
    ...{ be_tarask: 'be_x_old', gsw: 'als', lzh: 'zh_classical', nan: 'zh_min_nan', nb: 'no' },
    ...{ rup: 'roa_rup', sgs: 'bat_smg', vro: 'fiu_vro', yue: 'zh_yue' },
  }),
);

/** `latest`, or the name of a month's folder, from `2026-12`, `2026-12-01` or `20261201`. */
export function exportDate(written: string): string | undefined {
  if (written.toLowerCase() === 'latest') return 'latest';
  const [, year, month, day = '01'] = /^(\d{4})-?(0[1-9]|1[0-2])(?:-?(\d\d))?$/.exec(written) ?? [];
  return year && `${year}-${month}-${day}`;
}

/** The export that a URL names, if it is the folder of a wiki or of one of its months. */
export function exportAt(url: string): WikiExport | undefined {
  const [, baseUrl, wiki, date = 'latest'] = FOLDER.exec(url) ?? [];
  return baseUrl && exportDate(date) ? { baseUrl, wiki, date } : undefined;
}

/** A language's code alone names its Wikipedia. */
export function wikiFolder({ baseUrl, wiki }: WikiExport): string {
  const [, language, project = 'wiki'] = /^(.*?)(wik[a-z]+)?$/.exec(
    wiki.toLowerCase().replaceAll('-', '_'),
  ) as string[];
  return `${baseUrl.replace(/\/+$/, '')}/${EXPORTS}/${OLDER_NAMES.get(language) ?? language}${project}/`;
}

export function checksumsUrl(folder: string, date: string): string {
  return `${folder}${date}/xml/bzip2/SHA256SUMS`;
}

/** The URL of each dump that a `SHA256SUMS` lists, pinned to its hash, in the order of their pages. */
export function listedDumps(checksums: string, url: string): string[] {
  const lines = checksums.split(/\r?\n/).filter((line) => line.trim() !== '');
  const files = lines.map((line, index) => {
    const [, hash, name] = /^([\da-f]{64}) [ *]?(?:\.\/)?([\w.-]+)\s*$/i.exec(line) ?? [];
    if (!hash) throw new DataError(`${publicUrl(url)}: line ${index + 1} is not a SHA-256 and a file's name`);
    return { hash, name };
  });
  const dumps = files.filter(({ name }) => name.endsWith('.xml.bz2'));
  if (dumps.length === 0) throw new DataError(`${publicUrl(url)}: it lists no .xml.bz2 file. Give another "date".`);
  dumps.sort((left, right) => left.name.localeCompare(right.name, 'en', { numeric: true }));
  return dumps.map(({ hash, name }) => `${url.replace(/[^/]*$/, name)}#sha256=${hash}`);
}

/** A small page, or nothing if the server answers with one of these statuses. */
async function pageAt(url: string, absent: readonly number[], signal?: AbortSignal): Promise<string | undefined> {
  let status = 0;
  const onResponse = ({ statusCode }: { statusCode: number }): void => {
    status = statusCode;
  };
  let page = '';
  try {
    for await (const chunk of download(url, { signal, onResponse })) {
      page += Buffer.from(chunk).toString('latin1');
      if (page.length > MOST_PAGE_BYTES) throw new DataError(`${publicUrl(url)}: it is over 10 MB, so it is no list`);
    }
    return page;
  } catch (error) {
    if (absent.includes(status)) return undefined;
    throw signal?.aborted ? new DataError(`${publicUrl(url)}: the server did not give it in time`) : error;
  }
}

/** Whether the month is complete, and still served. */
export async function isComplete(folder: string, date: string, signal?: AbortSignal): Promise<boolean> {
  const url = checksumsUrl(folder, date);
  const checksums = await pageAt(url, [404], signal);
  return checksums !== undefined && listedDumps(checksums, url).length > 0;
}

function recentMonths(): string[] {
  const now = new Date();
  const monthsAgo = (months: number): Date => new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - months));
  return Array.from({ length: MONTHS_TRIED }, (_, months) => monthsAgo(months).toISOString().slice(0, 10));
}

/** The newest complete month. A mirror that lists no folders is asked for each recent month. */
export async function newestExport(folder: string, signal?: AbortSignal): Promise<string> {
  const listed = (await pageAt(folder, [403, 404], signal))?.match(/\d{4}-\d\d-\d\d(?=\/)/g);
  for (const date of new Set(listed?.sort().reverse() ?? recentMonths())) {
    if (await isComplete(folder, date, signal)) return date;
  }
  throw new DataError(`${publicUrl(folder)}: there is no complete export here. Check the name of the wiki.`);
}
