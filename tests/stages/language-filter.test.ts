import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ENGLISH, FRENCH, GERMAN, LID_MODEL } from '../support/fasttext.js';
import { Project } from '../support/project.js';
import { wetFile } from '../support/wet.js';

const crawl = { use: 'crawl-sample', files: 'a.wet' };
const filter = { use: 'language-filter', from: 'crawl' };

test('keeps long, confident lines or whole pages, with a fastText model or without', async () => {
  // Both have over 100 bytes, but only the first has 100 characters.
  const [hundred, shorter] = [FRENCH.slice(0, 100), FRENCH.slice(0, 99)];
  const pages = [`Accueil\n${FRENCH}\n${ENGLISH}\n${hundred}\n${shorter}`, ENGLISH, GERMAN];
  const stages = {
    crawl,
    french: { ...filter, model: LID_MODEL, 'keep-rejected': true },
    both: { ...filter, language: ['FR', 'de'] },
    whole: { ...filter, level: 'document', model: LID_MODEL },
    all: { use: 'compact', from: ['french', 'both', 'whole'] },
  };
  const project = new Project(stages, { 'a.wet': wetFile('a', pages) });
  assert.equal((await project.run()).french.dropped, { language: 2 });
  const texts = (await project.cat('all')).map(({ text }) => text);
  assert.equal(texts, [`${FRENCH}\n${hundred}`, `${FRENCH}\n${hundred}`, GERMAN, pages[0]]);
  const rejected = (await project.cat('french', '--rejected')).map(({ line, reason }) => `${line} ${reason}`);
  assert.equal(rejected.slice(0, 3), ['1 short', '3 language', '5 short']);
});

test('a language that the detector does not know stops the run before it starts', async () => {
  const project = new Project({ crawl, breton: { ...filter, language: 'br' } }, { 'a.wet': 'not even read' });
  assert.match(await project.fail(2), /built-in detector does not know the language "br".*fastText/);
  project.stages({ crawl, french: { ...filter, language: 'fra', model: LID_MODEL } });
  assert.match(await project.fail(2), /lid\.176\.ftz does not know the language "fra"/);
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

test.run();
