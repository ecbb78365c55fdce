import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sha256 } from '../../lib/algorithms/hashing.js';
import { CrawlServer } from '../support/crawl-server.js';
import { declarations } from '../support/declarations.js';
import { LID_MODEL } from '../support/fasttext.js';
import { fineWebConfig } from '../support/fineweb.js';
import { HubServer } from '../support/hub-server.js';
import { Project } from '../support/project.js';
import { warcFile } from '../support/warc.js';

const CRAWL = 'CC-MAIN-2024-10';
const [german, french] = ['deu_1996', 'fra'].map((code) => declarations([code])[0].paragraphs);
const SIGNED = 'Schreiben Sie an anna@kaese.example.org und die Antwort kommt bald.';

function page(paragraphs: string[]) {
  const menu = '<nav><a href="/">Startseite</a> <a href="/i">Impressum</a></nav>';
  return `<html><body>${menu}<article>${paragraphs.map((text) => `<p>${text}</p>`).join('')}</article></body></html>`;
}

const FILES = [
  { 'https://a.example/': page(german.slice(10, 20)), 'https://b.example/': page(french.slice(10, 20)) },
  { 'https://copy.example/': page(german.slice(10, 20)), 'https://listed.example/': page(german.slice(20, 30)) },
  { 'https://c.example/': page([...german.slice(40, 50), SIGNED]), 'https://short.example/': page([german[55]]) },
].map((pages) => gzipSync(warcFile(pages)));

/** lid.176, with two of its labels spelt as GlotLID spells them. */
function relabelled() {
  const model = readFileSync(LID_MODEL, 'latin1');
  return Buffer.from(
    model.replace('__label__de\0', '__label__deu_Latn\0').replace('__label__fr\0', '__label__fra_Latn\0'),
    'latin1',
  );
}

test('one setting gives a language its corpus, from a crawl that throttles and drops, at any number of workers', async () => {
  const [server, hub] = await Promise.all([CrawlServer.start(), HubServer.start()]);
  hub.commit('cis-lmu/glotlid', { 'model_v3.bin': relabelled() });
  server.addCrawl(CRAWL, FILES, 'warc');
  server.files.set('configs/deu_Latn.yml', Buffer.from(fineWebConfig()));
  const settings = ['language=de', `crawl=${CRAWL}`, 'count=all', `base-url=${server.url}`, 'domains=listed.txt'];
  const set = settings.flatMap((setting) => ['--set', setting]);

  async function built(workers: number, target: string) {
    for (const path of server.files.keys())
      server.faults.set(path, [{ status: 429, headers: { 'retry-after': '0' } }, { cutAfter: 60 }]);
    const project = new Project(undefined, { 'listed.txt': 'listed.example\n' });
    project.env = { ...hub.env, AFFINAGE_FINEWEB2_CONFIGS: `${server.url}/configs` };
    const affinage = (command: string, ...args: string[]) => project.succeed(command, 'fineweb2', ...args, ...set);
    const { stages } = JSON.parse(await affinage('run', target, '--workers', String(workers), '--json'));
    const folder = (await affinage('path', 'corpus')).trim();
    const shards = readdirSync(folder).filter((name) => name.endsWith('.parquet'));
    return { affinage, stages, hashes: shards.sort().map((name) => sha256(readFileSync(join(folder, name)))) };
  }

  try {
    const [one, four] = [await built(1, 'table1'), await built(4, 'corpus')];
    assert.equal([one.hashes.length, one.hashes], [1, four.hashes]);
    assert.equal(
      ['allowed', 'filtered', 'distinct', 'prose'].map((stage) => one.stages[stage].dropped),
      [{ domain: 1 }, { language: 1 }, { 'near-duplicate': 1 }, { 'few-words': 1 }],
    );
    assert.is(JSON.parse(await one.affinage('cat', 'table1')).documents, 2);

    await one.affinage('run', 'corpus', '--set', 'take=repeated');
    const lines = (await one.affinage('cat', 'corpus', '--set', 'take=repeated')).trimEnd().split('\n');
    const rows = lines.map((line) => JSON.parse(line));
    assert.equal(rows.map(({ language, cluster_size }) => `${language} ${cluster_size}`).sort(), [
      'deu_Latn 1',
      'deu_Latn 2',
      'deu_Latn 2',
    ]);
    assert.not.match(lines.join(), /Impressum|anna@/);
    assert.match(lines.join(), 'und die Antwort kommt bald');
  } finally {
    server.stop();
  }
});

test.run();
