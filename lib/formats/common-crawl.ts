import { Random } from '../algorithms/random.js';
import { readBytes } from '../io/bytes.js';
import { Damage } from '../io/damage.js';
import { decompress } from '../io/decompress.js';
import { DataError } from '../messages/errors.js';
import { readLines } from './text-lines.js';

/** Common Crawl's layout: a crawl lists its files in `warc.paths.gz` and `wet.paths.gz`, relative to the site's root. */

export type CrawlFormat = 'WARC' | 'WET';

export function crawlUrl(baseUrl: string, path: string): string {
  return `${baseUrl.replace(/\/+$/, '')}/${path}`;
}

export function pathListUrl(baseUrl: string, crawl: string, format: CrawlFormat): string {
  return crawlUrl(baseUrl, `crawl-data/${crawl}/${format.toLowerCase()}.paths.gz`);
}

function refuse(damage: Damage): never {
  throw damage;
}

export async function readPathList(file: { path: string; name: string }, format: CrawlFormat): Promise<string[]> {
  const paths = new Set<string>();
  try {
    for await (const lines of readLines(decompress(readBytes(file.path)), { skip: refuse })) {
      for (const { bytes, number } of lines) {
        const path = bytes.toString().trim();
        if (/[\s<>]/.test(path)) refuse(new Damage(`line ${number}: expected the path of a ${format} file`));
        if (path !== '') paths.add(path);
      }
    }
  } catch (error) {
    throw error instanceof Damage ? new DataError(`${file.name}: ${error.message}`) : error;
  }
  return [...paths];
}

/** The start of one shuffle of the whole list, so that a larger count keeps a smaller one's files, in their order. */
export function drawPaths(paths: readonly string[], count: number, seed: number): string[] {
  return new Random(seed).shuffle(paths.toSorted()).slice(0, count);
}
