import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { chromium } from 'playwright-core';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { correctedForTable, isClear, type ScoreRow } from '../../report/score-tables.js';
import { FORMATS } from '../../report/table-formats.js';
import { Project } from '../support/project.js';
import { jsonLines, prose } from '../support/prose.js';
import { wetRecord } from '../support/wet.js';

const SCRIPT = '<script>document.title = "ran"</script>';
const HOSTILE = `</blockquote>${SCRIPT}<img src="picture.png"> \u001b[2J\u202e`;
const csvOf = (text: string): Record<string, string>[] => parse(text, { columns: true });

/** Stands for `fine-tune`, without TensorFlow: it tags the first `right` of 100 words correctly. */
const TAGGER = `
import { predictionsToBatch } from '${new URL('../../dist/lib/metrics/predictions.js', import.meta.url)}';
import { z } from '${new URL('../../dist/api/index.js', import.meta.url)}';
function tag(_, { params: { right, word } }) {
  const gold = Array.from({ length: 100 }, (_, at) => ({ id: String(at), split: 'dev', words: [word], upos: ['X'] }));
  return predictionsToBatch({ gold, predicted: gold.map((_, at) => ({ upos: [at < right ? 'X' : 'Y'] })) }, 1);
}
export default {
  name: 'tagger', output: 'predictions', phases: { tag },
  params: z.object({ right: z.number(), word: z.string().default('a') }),
  flow: (flow) => flow.gather(tag, [], flow.params),
};`;

async function filesOf(project: Project, ...args: string[]) {
  await project.succeed('report', 'pipeline.yaml', ...args);
  return (name: string) => project.read(`artifacts/reports/pipeline.files/${name}`);
}

test('in a browser, the page of a half-finished pipeline shows crawled markup as text, and fetches nothing', async () => {
  const pages = [HOSTILE, HOSTILE, ...prose(30)].map((text, at) =>
    wetRecord({ text, id: `<urn:${at}>`, url: `https://www.site${at % 2}.example/"><script>${at}</script>` }),
  );
  const project = new Project(
    {
      crawl: { use: 'crawl-sample', files: 'a.wet' },
      unique: { use: 'dedup', from: 'crawl', 'keep-rejected': true },
      french: { use: 'language-filter', from: 'crawl', 'min-chars': 10, threshold: 0.99 },
      silent: { use: 'dedup', from: 'crawl', unit: 'document' },
      part: { use: 'sample', matrix: { seed: [1, 2, 3] }, from: 'unique', size: 200, seed: '${seed}' },
    },
    { 'a.wet': pages.join('') },
  );
  const { unique } = await project.run('silent', 'french', 'part/1');
  const url = pathToFileURL((await project.succeed('report', 'pipeline.yaml')).trim()).href;

  assert.ok(process.env.CHROMIUM, 'set CHROMIUM to a browser, as tests/support/with-chromium.sh does');
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ['--disable-gpu', '--disable-quic'],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
    const events: string[] = [];
    page.on('request', (request) => events.push(request.url()));
    page.on('console', (message) => events.push(message.text()));
    page.on('pageerror', (error) => events.push(error.message));
    await page.goto(url);
    await page.evaluate('for (const fold of document.querySelectorAll("details")) fold.open = true');
    const step = (name: string) => page.locator('.step', { has: page.locator(`b:text-is("${name}")`) }).innerText();

    assert.match(await step('unique'), `</blockquote>${SCRIPT}<img src="picture.png"> \\u001b[2J\\u202e`);
    assert.match(
      await step('unique'),
      new RegExp(`${unique.rows} documents.*duplicate\\s+${unique.dropped.duplicate} document`, 's'),
    );
    assert.match(await step('silent'), /Dropped\s+document: duplicate.*<script>document/s);
    assert.match(await step('part/2'), 'Not run yet');
    assert.match(await page.locator('.corpus').first().innerText(), /site0\.example\s+50%/);
    assert.match(await page.locator('#graph summary').innerText(), /part.*× 3.*1 of 3 done/s);
    assert.match(await page.locator('.cuts').innerText(), /Removed, nearest to the cut.*<script>\d+<\/script>/s);
    assert.is(await page.locator('script, img').count(), 0);
    assert.is(await page.evaluate('document.documentElement.scrollWidth'), 360);
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    assert.is.not(await background(), light);
    assert.equal(events, [url]);
  } finally {
    await browser.close();
  }
});

test('of many shards it reads a stated sample, and of unstored rows none', async () => {
  const files = Object.fromEntries(prose(40).map((text, at) => [`${at}.jsonl`, jsonLines([text.padEnd(200, '.')])]));
  const project = new Project({ text: { use: 'read', files: '*.jsonl' } }, files);
  await project.run();
  await project.succeed('report', 'pipeline.yaml', '--out', 'out/page.html');
  assert.match(project.read('out/page.html'), /≈ 8\.0 kB <small>from a sample of 32 of 40 shards/);
  rmSync(project.at('artifacts'), { recursive: true });
  await project.run('--set', 'text.store=false');
  await project.succeed('report', 'pipeline.yaml', '--out', 'out/page.html', '--set', 'text.store=false');
  assert.match(project.read('out/page.html'), 'the rows are not stored');
});

test("cells make a grid, with averages, paired differences, the paper's figures and gaps", async () => {
  const cell = { use: 'score', metric: 'upos', average: true };
  const project = new Project(
    {
      'good/a': { use: './tagger.js', right: 90 },
      'good/b': { use: './tagger.js', right: 70, word: 'b' },
      'poor/a': { use: './tagger.js', right: 60 },
      'poor/b': { use: './tagger.js', right: 60, word: 'b' },
      'table4/oscar/upos': { ...cell, from: 'good/*' },
      'table4/ccnet-large/upos': { ...cell, from: 'poor/*' },
      'claims/tuned/large-vs-base/upos': { ...cell, from: 'good/*', against: 'poor/*', fixed: 'runs' },
    },
    { 'tagger.js': TAGGER, 'package.json': '{"type": "module"}' },
  );
  await project.run('table4/oscar', 'claims');
  const read = await filesOf(project);
  const table = csvOf(read('table4.csv'));
  assert.equal(
    table.map(({ Row, Source, UPOS }) => `${Row} ${Source} ${UPOS}`),
    ['oscar ours 80', 'OSCAR paper 97.79', 'ccnet-large ours not run', 'CCNet, LARGE paper 97.74'],
  );
  // The normal approximation, for the mean of two independent proportions.
  const reach = (196 * Math.sqrt((0.9 * 0.1 + 0.7 * 0.3) / 100)) / 2;
  assert.ok(Math.abs(Number(table[0]['UPOS high']) - 80 - reach) < 0.7);
  assert.match(
    read('claims.md'),
    /\| \*\*\+20\.00\*\* \[1\d\.\d\d, 2\d\.\d\d\] \|\n\| _the paper's: .* \| _\+0\.07_ \|/,
  );
  assert.match(read('table4.tex'), /^oscar & 80\.00 \{\\scriptsize \[/m);
});

test('a table of many stages corrects their verdicts for their number', () => {
  const rows = [0.001, 0.02, 0.5, 0.6, null].map((p) => ({
    p_value: p,
    verdict: p && p < 0.05 ? 'better' : 'unclear',
  }));
  assert.equal(correctedForTable(rows as ScoreRow[]).map(isClear), [true, false, false, false, false]);
});

test('text stays text in Markdown, CSV and LaTeX', () => {
  const label = '=1+1 "a",|<b>\n\\input{x} 5% $_ [l](u)';
  const table = { name: '', title: label, note: '', heading: 'Row', columns: ['x'], rows: [{ label, cells: ['@x'] }] };
  const [markdown, csv, latex] = FORMATS.map(({ write }) => write(table));
  assert.match(markdown, '| =1+1 "a",\\|\\<b\\> \\\\input{x} 5% \\$\\_ \\[l\\](u) | \\@x |');
  assert.equal(csvOf(csv), [{ Row: `'${label.replace('\n', ' ')}`, Source: 'ours', x: "'@x" }]);
  assert.match(latex, '\\textbackslash{}input\\{x\\} 5\\% \\$\\_ {[}l{]}(u) & @x \\\\');
  assert.not.match(latex, '\\input');
});

test('--keep-going writes the report after a failure, and it and --json say that a stage kept nothing', async () => {
  const stages = {
    docs: { use: 'read', files: 'a.txt' },
    none: { use: 'where', from: 'docs', keep: 'false' },
    broken: { use: 'read', files: 'b.jsonl' },
  };
  const project = new Project(stages, { 'a.txt': 'brie\n', 'b.jsonl': '{"text":\n' });
  assert.match(await project.fail(1, '--keep-going', '--report'), 'stage "broken"');
  assert.match(project.read('artifacts/reports/pipeline.html'), 'it kept nothing of its 1 row');
  assert.match((await project.run('none')).none.warnings[0], 'it kept nothing of its 1 row');
});

test('and after a setting that only the rows show to be wrong, which is said once', async () => {
  const stages = {
    docs: { use: 'read', files: 'a.txt' },
    some: { use: 'where', from: 'docs', keep: 'ripeness > 1' },
  };
  const project = new Project(stages, { 'a.txt': 'brie\n' });
  assert.is((await project.fail(2, '--keep-going', '--report')).match(/^error: /gm).length, 1);
  assert.match(project.read('artifacts/reports/pipeline.html'), /ripeness.*is no column/);
});

test.run();
