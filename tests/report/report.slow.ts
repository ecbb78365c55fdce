import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { TREEBANK } from '../support/datasets.js';
import { ENGLISH, FRENCH, GERMAN, LID_MODEL } from '../support/fasttext.js';
import { reportOf } from '../support/page.js';
import { pretrainingProject } from '../support/pretraining.js';

const LONG_NAME = 'a-model-whose-name-is-far-too-long-for-one-line-of-a-chart';
const FILES = 'artifacts/reports/pipeline.files';

const project = await pretrainingProject(
  { steps: 20 },
  {
    [LONG_NAME]: { use: 'train', from: 'shards', size: 'tiny', steps: 1_000_000, batch: 2, 'log-every': 5 },
    web: { use: 'read', files: 'web.jsonl' },
    french: { use: 'language-filter', from: 'web', model: LID_MODEL, 'min-chars': 20 },
    prose: { use: 'quality-filter', from: 'french', thresholds: { 'few-words': 10 } },
    vocab: { use: 'train-tokenizer', from: 'text', pieces: 200 },
    lm: { use: 'train-ngram', from: 'text', tokenizer: 'vocab', order: 2 },
    fluent: { use: 'perplexity-filter', from: 'french', model: 'lm', keep: 'middle' },
    german: { use: 'language-filter', from: 'web', language: 'de', model: LID_MODEL },
    'counted/de': { use: 'tokenize', from: 'german', tokenizer: 'published' },
    'table1/oscar': { use: 'stats', from: 'counted/de' },
    'table1/wikipedia': { use: 'stats', from: 'tokens' },
    spread: { use: 'stats', from: 'web', by: 'site' },
    treebank: TREEBANK,
    table2: { use: 'stats', from: 'treebank' },
    tagger: { use: 'fine-tune', from: 'treebank', model: 'model', epochs: 2 },
    result: { use: 'score', from: 'tagger' },
  },
);
const sentences = project.read('text.txt').trim().split('\n');
const texts = [FRENCH, ENGLISH, GERMAN, ...sentences.map((text, at) => `Menu\n${text}\n${sentences[at % 7]}`)];
const sites = ["l'été 50% #1 & $_^~", '[x]\\input{y}'];
project.write('web.jsonl', texts.map((text, at) => JSON.stringify({ text, site: sites[at % 2] })).join('\n'));

// A failure in uvu's `before` would be reported without its message.
await project.run('prose', 'fluent', 'table1', 'table2', 'spread', 'result');

test('what the page says that another value would keep is what a run with that value keeps', async () => {
  const page = await reportOf(project);
  const row = (stage: number, cut: string, value: string) => {
    const cuts = page(`.cuts:nth-of-type(${stage}) .cut:has(> .evidence)`);
    const found = cuts.find((text) => text.startsWith(cut))?.split('What the stage would keep')[1];
    return new RegExp(` ${value}(?: now)? ([\\d.]+)% `).exec(found ?? '')?.[1];
  };
  const share = ({ rows }: { rows: number }, of: { rows: number }) => ((100 * rows) / of.rows).toFixed(1);
  const { french, prose, fluent } = await project.run('prose', 'fluent', '--set', 'prose.thresholds.few-words=20');
  assert.is(row(2, 'thresholds.few-words', '20'), share(prose, french));
  assert.is(row(3, 'cutoffs, end of head', '[\\d.]+(?= now)'), share(fluent, french));

  const lines = texts.join('\n').split('\n').length;
  for (const [setting, value] of [
    ['threshold', '0.95'],
    ['min-chars', '50'],
  ]) {
    const { french: other } = await project.run('french', '--set', `french.${setting}=${value}`);
    const removed = Object.values<number>(other.counts['lines removed']).reduce((total, count) => total + count);
    assert.is(row(1, setting, value), share({ rows: lines - removed }, { rows: lines }));
  }
  assert.equal((await reportOf(project, '--at', 'last', 'fluent'))('.cut > summary b').slice(-2), [
    'cutoffs, end of head',
    'cutoffs, end of middle',
  ]);
});

test('a model shows its step and its curve while it trains, and once it is interrupted', async () => {
  const { child, output, ended } = project.start(LONG_NAME);
  try {
    while (!output.stderr.includes('step 15') && child.exitCode === null) await setTimeout(100);
    const figure = async () => (await reportOf(project, LONG_NAME))('#training figure')[0];
    assert.match(await figure(), /validation, ends at.*In training, after step \d+ of 1,000,000/);
    child.kill('SIGINT');
    await ended;
    assert.match(await figure(), /validation, ends at.*Interrupted, after step \d+ of 1,000,000/);
  } finally {
    child.kill('SIGINT');
  }
});

test("every table compiles, with no package and with graphicx, and the paper's rows are not set beside German", async () => {
  await project.succeed('report', 'pipeline.yaml');
  assert.match(
    project.read(`${FILES}/table1.tex`),
    /\\caption\{The corpora.*\\label\{tab:table1\}.*paper's: Wikipedia/s,
  );
  assert.not.match(project.read(`${FILES}/table1.tex`), /OSCAR|CCNet/);
  assert.match(project.read(`${FILES}/table2.csv`), '\n"treebank","ours"');
  const tables = readdirSync(project.at(FILES)).filter((name) => name.endsWith('.tex'));
  assert.is(tables.length, 5);
  const body = tables.map((name) => `\\input{${FILES}/${name}}\\clearpage`).join('\n');
  const compile = (preamble: string) => {
    project.write(
      'paper.tex',
      `\\documentclass{article}${preamble}\\begin{document}\\ref{tab:table1}\n${body}\\end{document}\n`,
    );
    return execFileSync('pdflatex', ['-halt-on-error', 'paper.tex'], { cwd: project.folder, encoding: 'utf8' });
  };
  compile('');
  assert.not.match(compile('\\usepackage{graphicx}'), /Overfull \\hbox|undefined references/);
});

test('on a phone and on a desktop, nothing lies off the screen or outside its chart', async () => {
  const url = pathToFileURL((await project.succeed('report', 'pipeline.yaml')).trim()).href;
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-gpu'] });
  try {
    for (const width of [390, 1280]) {
      const page = await browser.newPage({ viewport: { width, height: 800 } });
      await page.goto(url);
      await page.evaluate('for (const fold of document.querySelectorAll("details")) fold.open = true');
      const outside =
        await page.evaluate(`[...document.querySelectorAll('td, th, nav a, .chart text')].filter((item) => {
        const [box, frame] = [item, item.ownerSVGElement ?? document.body].map((one) => one.getBoundingClientRect());
        return box.width > 0 && (box.left < frame.left - 1 || box.right > frame.right + 1);
      }).map((item) => item.textContent)`);
      assert.equal(outside, []);
      assert.match(await page.locator('#tuning').textContent(), /dev UPOS \(%\).*baseline/s);
    }
  } finally {
    await browser.close();
  }
});

test.run();
