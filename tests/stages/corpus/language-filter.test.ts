import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { declarations } from '../../support/declarations.js';
import { ENGLISH, FRENCH, GERMAN, LID_MODEL } from '../../support/fasttext.js';
import { fineWebConfig } from '../../support/fineweb.js';
import { Project } from '../../support/project.js';
import { wetFile } from '../../support/wet.js';

const crawl = { use: 'crawl-sample', files: 'a.wet' };
const filter = { use: 'language-filter', from: 'crawl' };

test('keeps long, confident lines or whole pages, with a fastText model or without', async () => {
  // Both have over 100 bytes, but only the first has 100 characters.
  const [hundred, shorter] = [FRENCH.slice(0, 100), FRENCH.slice(0, 99)];
  const pages = [`Accueil\n${FRENCH}\n${ENGLISH}\n${hundred}\n${shorter}`, ENGLISH, GERMAN, `${shorter}\n${shorter}`];
  const stages = {
    crawl,
    french: { ...filter, model: LID_MODEL, 'keep-rejected': true },
    both: { ...filter, language: ['FR', 'deu_Latn'] },
    whole: { ...filter, level: 'document', model: LID_MODEL },
    all: { use: 'compact', from: ['french', 'both', 'whole'] },
  };
  const project = new Project(stages, { 'a.wet': wetFile('a', pages) });
  assert.equal((await project.run()).french.dropped, { language: 2, short: 1 });
  const texts = (await project.cat('all')).map(({ text }) => text);
  assert.equal(texts, [`${FRENCH}\n${hundred}`, `${FRENCH}\n${hundred}`, GERMAN, pages[0], pages[3]]);
  const rejected = (await project.cat('french', '--rejected')).map(({ line, reason }) => `${line} ${reason}`);
  assert.equal(rejected.slice(0, 3), ['1 short', '3 language', '5 short']);
});

test('a language that the detector does not know stops the run before it starts', async () => {
  const project = new Project({ crawl, breton: { ...filter, language: 'br' } }, { 'a.wet': 'not even read' });
  assert.match(await project.fail(2), /built-in detector does not know the language "br".*fastText/);
  project.stages({ crawl, french: { ...filter, language: 'frr_Arab', model: LID_MODEL } });
  assert.match(await project.fail(2), /lid\.176\.ftz does not know the language "frr_arab"/);
  project.stages({ crawl, hindi: { ...filter, language: 'hin_Latn' } });
  assert.match(await project.fail(2), 'Did you mean "hi"?');
});

test('a model given by URL is not held to the languages of the built-in detector', async () => {
  const server = createServer((_, response) => response.end(readFileSync(LID_MODEL))).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    const model = `http://127.0.0.1:${(server.address() as AddressInfo).port}/lid.ftz`;
    const breton = { ...filter, language: 'br', model };
    const project = new Project({ crawl, breton }, { 'a.wet': wetFile('a', [FRENCH]) });
    assert.equal((await project.run()).breton.dropped, { language: 1 });
  } finally {
    server.close();
  }
});

test('the defaults keep plain text in any script, and leave out its neighbours', async () => {
  const own = { ukr: 'uk', jpn: 'ja', hin: 'hi', nld: 'nl', heb: 'he', por_PT: 'pt' };
  const texts = declarations([...Object.keys(own), 'afr', 'ydd', 'nep', 'yue']);
  const rows = texts.flatMap(({ code, paragraphs }) => paragraphs.map((text) => JSON.stringify({ id: code, text })));
  const kept = { use: 'language-filter', from: 'texts', language: Object.values(own), 'keep-rejected': true };
  const project = new Project({ texts: { use: 'read', files: 'a.jsonl' }, kept }, { 'a.jsonl': rows.join('\n') });
  await project.run();
  const taken = await project.cat('kept');
  const refused = (await project.cat('kept', '--rejected')).filter(({ line, reason }) => line && reason !== 'short');
  assert.is(texts.length, 10);
  for (const { code } of texts) {
    const [yes, no] = [taken, refused].map((lines) => lines.filter(({ id }) => id === code).length);
    assert.ok(yes + no >= 25, `${code} has ${yes + no} long lines`);
    assert.ok(code in own ? yes >= 9 * no : no >= 9 * yes, `${code}: ${yes} kept, ${no} removed`);
  }
});

test("under a low threshold, the wanted label's own probability counts", async () => {
  const mixed = `${ENGLISH} ${FRENCH.slice(0, 70)}`;
  const lenient = (language: string) => ({ ...filter, language, threshold: 0.05, model: LID_MODEL });
  const stages = { crawl, french: lenient('fr'), english: lenient('en'), german: lenient('de') };
  const { french, english, german } = await new Project(stages, { 'a.wet': wetFile('a', [mixed]) }).run();
  assert.equal([french.rows, english.rows, german.rows], [1, 1, 0]);
});

test('the preset of FineWeb-2 takes its threshold from a config, and only the likeliest language', async () => {
  const mixed = `${ENGLISH} ${FRENCH.slice(0, 45)}`;
  const judged = (settings: object) => ({ ...filter, model: LID_MODEL, annotate: true, ...settings });
  const project = new Project(
    { crawl, spaced: judged({ level: 'document' }), any: judged({ preset: 'fineweb-2', threshold: 0.01 }) },
    { 'a.wet': wetFile('a', [FRENCH, FRENCH.replaceAll(' ', '\n'), mixed]) },
  );
  assert.equal((await project.run()).any.dropped, { language: 1 });
  const [{ language_score: score }] = await project.cat('spaced');
  assert.equal(
    (await project.cat('any')).map((row) => row.language_score),
    [score, score],
  );

  project.write('low.yml', fineWebConfig({ language_score: score - 1e-6 }));
  project.write('high.yml', fineWebConfig({ language_score: score + 1e-6 }));
  project.stages({ crawl, low: judged({ config: 'low.yml' }), high: judged({ config: 'high.yml' }) });
  const { low, high } = await project.run();
  assert.equal([low.rows, high.dropped], [2, { uncertain: 2, language: 1 }]);
});

test.run();
