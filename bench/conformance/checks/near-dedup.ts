import { atLeast, frenchStages, pipeline, type Row } from '../harness.js';

/** The crawl's mirrored pages, half of which differ from their original by a word. */

const MIRROR = '://mirror.';
const LEAST_REDUCED_PERCENT = 95;

export default async function* check(): AsyncIterable<Row> {
  const project = await pipeline({ crawl: frenchStages().crawl, distinct: { use: 'near-dedup', from: 'crawl' } });
  const urlsOf = async (stage: string): Promise<string[]> => (await project.cat(stage)).map(({ url }) => url);
  const mirrors = (await urlsOf('crawl')).filter((url) => url.includes(MIRROR));
  const kept = new Set(await urlsOf('distinct'));
  const reduced = mirrors.filter((url) => !(kept.has(url) && kept.has(url.replace(MIRROR, '://'))));
  const name = `near-dedup: of ${mirrors.length} mirrored pairs, those with at most one page left`;
  yield atLeast(name, (100 * reduced.length) / mirrors.length, LEAST_REDUCED_PERCENT, '%');
}
