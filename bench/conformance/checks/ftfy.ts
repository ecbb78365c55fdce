import { Random } from '../../../lib/algorithms/random.js';
import { cleanText } from '../../../lib/text/clean/clean.js';
import { declarations } from '../../../tests/support/declarations.js';
import { atLeast, atMost, data, pipeline, python, type Row } from '../harness.js';

/** The damages of peers/ftfy.py that come of the Western code pages, or of a terminal. */
const USUAL = [
  'read as Windows-1252',
  'read as Latin-1',
  'read as Windows-1252 twice',
  'Windows-1252 read as Latin-1',
  'with control characters',
];
/** Each tool misses lines here that the other restores, so both are measured against the original. */
const HARDER = [
  'read as Windows-1251',
  'read as Windows-1250',
  'read as Mac OS Roman',
  'read as code page 437',
  'with no-break spaces lost',
  'with unassigned bytes lost',
  'with half of the line misread',
];
const LINES_FROM_EACH_SOURCE = 500;

interface Answer {
  readonly damaged: string;
  readonly fixed: string;
}

function ftfy(lines: readonly string[], damage = 'none'): Answer[] {
  return python('ftfy', { lines, damage });
}

function clean(line: string): string {
  return cleanText(Buffer.from(line), () => {}) ?? line;
}

/** Lines of ASCII alone are left out, since no charset damages them. */
function distinctLines(texts: readonly string[]): string[] {
  return [...new Set(texts.flatMap((text) => text.split('\n')))].filter((line) => /\P{ASCII}/u.test(line));
}

function percentOf<Item>(items: readonly Item[], holds: (item: Item, at: number) => boolean): number {
  return (100 * items.filter(holds).length) / items.length;
}

export default async function* check(): AsyncIterable<Row> {
  const project = await pipeline({
    crawl: { use: 'crawl-sample', files: data('crawl/*.warc.wet.gz') },
    wiki: { use: 'read', files: data('wiki/*.jsonl.gz') },
  });
  const sources = [distinctLines(declarations().flatMap(({ paragraphs }) => paragraphs))];
  for (const stage of ['crawl', 'wiki'])
    sources.push(distinctLines((await project.cat(stage)).map(({ text }) => text)));

  // Real text has damage of its own, so a line counts as sound unless ftfy too changes it or it holds a control.
  const all = sources.flat();
  const changed = ftfy(all.filter((line) => clean(line) !== line));
  const sound = changed.filter(({ damaged, fixed }) => damaged === fixed && !/[\x80-\x9f]/.test(damaged));
  yield atMost(`clean: sound lines changed, per 100,000 of ${all.length}`, (1e5 * sound.length) / all.length, 1);

  const drawn = sources.flatMap((lines) => new Random(1).shuffle(lines).slice(0, LINES_FROM_EACH_SOURCE));
  const lines = ftfy(drawn).flatMap(({ damaged, fixed }) => (damaged === fixed ? fixed : []));
  const agreements: boolean[] = [];
  for (const damage of [...USUAL, ...HARDER]) {
    const answers = ftfy(lines, damage);
    const ours = answers.map(({ damaged }) => clean(damaged));
    if (USUAL.includes(damage)) agreements.push(...answers.map(({ fixed }, at) => fixed === ours[at]));
    const [restored, restoredByFtfy] = [ours, answers.map(({ fixed }) => fixed)].map((repairs) =>
      percentOf(repairs, (repair, at) => repair === lines[at]),
    );
    yield atLeast(`clean: lines restored, ${damage}, against ftfy's less 1`, restored, restoredByFtfy - 1, '%');
  }
  yield atLeast(
    `clean: as ftfy, of ${agreements.length} lines damaged in the usual ways`,
    percentOf(agreements, Boolean),
    99,
    '%',
  );
}
