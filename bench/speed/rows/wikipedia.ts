import { readFileSync } from 'node:fs';
import { sum } from '../../../lib/algorithms/collections.js';
import { data, peerProgram } from '../../conformance/harness.js';
import { type Row, type Run, timeCommand } from '../harness.js';
import { writeLines } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';

/** The dumps at hand are small, so their pages are repeated under new ids. Neither side expands templates. */

export const position = 7;

const DUMPS = ['wiki/frwiki-2020-head.xml', 'wiki/frwiki-2024-head-truncated.xml'];
const COPIES = 40;

function writeDump(): string {
  const dumps = DUMPS.map((name) => readFileSync(data(name), 'utf8'));
  const pages = dumps.flatMap((dump) => dump.match(/<page>.*?<\/page>/gs) ?? []);
  const repeated = Array.from({ length: COPIES }, () => pages).flat();
  const renumbered = repeated.map((page, index) => page.replace(/<id>\d+/, `<id>${index + 1}`));
  return writeLines('dump.xml', [dumps[0].slice(0, dumps[0].indexOf('<page>')), ...renumbered, '</mediawiki>']);
}

function workOf(texts: readonly string[]): Run['work'] {
  return { articles: texts.length, textBytes: sum(texts, Buffer.byteLength) };
}

export default async function* rows(): AsyncIterable<Row> {
  const dump = writeDump();
  const pipeline = new TimedPipeline('wikipedia', { articles: { use: 'wikipedia', files: dump, templates: 'drop' } });
  yield {
    name: '`wikipedia`, whole stage',
    peer: 'WikiExtractor',
    target: 7,
    ours(cores) {
      const { report: _, ...usage } = pipeline.time(cores, 'articles');
      return { ...usage, work: workOf(pipeline.texts('articles')) };
    },
    theirs(cores) {
      const options = ['--no-templates', '--json', '--quiet', '--processes', String(cores), '--output', '-'];
      const { stdout, ...usage } = timeCommand(cores, [peerProgram('wikiextractor'), ...options, dump]);
      const lines = stdout.trimEnd().split('\n');
      return { ...usage, work: workOf(lines.map((line) => JSON.parse(line).text).filter(Boolean)) };
    },
    // WikiExtractor 3 keeps headings.
    tolerance: { textBytes: 0.05 },
  };
}
