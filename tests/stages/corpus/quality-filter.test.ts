import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CrawlServer } from '../../support/crawl-server.js';
import { declarations } from '../../support/declarations.js';
import { ENGLISH, FRENCH } from '../../support/fasttext.js';
import { fineWebConfig } from '../../support/fineweb.js';
import { Project } from '../../support/project.js';
import { wetFile } from '../../support/wet.js';

const PROSE = `${FRENCH}
Peu à peu, une croûte fleurie se forme pendant que la pâte devient plus souple sous les doigts.
Les meilleures pièces partent ensuite vers des marchés lointains, emballées dans du papier puis rangées par douzaines.`;

test('drops pages for the first rule they break, by language and by thresholds that can be changed', async () => {
  const filter = { use: 'quality-filter', from: 'crawl', language: 'fr' };
  const project = new Project(
    {
      crawl: { use: 'crawl-sample', files: 'a.wet' },
      french: filter,
      english: { ...filter, language: 'en' },
      lenient: { ...filter, thresholds: { 'few-words': 10, 'top-3-gram': 'off', 'top-4-gram': 'off' } },
    },
    { 'a.wet': wetFile('a', [PROSE, `${PROSE}\n${PROSE}`, PROSE.replaceAll('.', ''), PROSE.slice(0, 207)]) },
  );
  const { french, english, lenient } = await project.run();
  assert.equal(french.dropped, { 'repeated-lines': 1, 'few-punctuated-lines': 1, 'few-words': 1 });
  assert.equal([french.rows, english.dropped['few-stop-words'], lenient.rows], [1, 1, 2]);
});

const pagesOf = (texts: string[], stages: object) =>
  new Project({ crawl: { use: 'crawl-sample', files: 'a.wet' }, ...stages }, { 'a.wet': wetFile('a', texts) });

test('the language is that of the filter above, or else below, and is refused where there are no rules', async () => {
  const english = `${ENGLISH}
Little by little, a bloomy rind forms while the paste grows softer under the fingers of those who look after it.
The best wheels then leave for distant markets, wrapped in paper and packed by the dozen into wooden crates.`;
  const quality = (from: string) => ({ use: 'quality-filter', from });
  const only = (language: string, from: string) => ({ use: 'language-filter', from, language, level: 'document' });
  const project = pagesOf([english, PROSE], {
    above: only('en', 'crawl'),
    after: quality('above'),
    before: quality('crawl'),
    below: only('fr', 'before'),
  });
  const { after, before } = await project.run();
  assert.equal([after.rows, after.dropped, before.dropped], [1, {}, { 'few-stop-words': 1 }]);
  assert.is((await project.cat('before'))[0].text, PROSE);

  const unknown = pagesOf([], { above: only('qqq', 'crawl'), after: quality('above') });
  assert.match(await unknown.fail(2), /no rules for its language, qqq, from "above"/);
  assert.match(await pagesOf([], { alone: quality('crawl') }).fail(2), /needs "language"/);
});

test('white space alone is blank, a huge word gets a verdict, and a share above 1 is refused', async () => {
  const filter = { use: 'quality-filter', from: 'crawl', language: 'fr' };
  const spaced = ['\n \n \n', '\r\n\r\n\r\n', '\n\u00a0\n\u00a0\n'].map((gap) => PROSE.replaceAll('\n', gap));
  const { judged } = await pagesOf([...spaced, ' \t ', 'ж'.repeat(5e6)], { judged: filter }).run();
  assert.equal([judged.rows, judged.dropped], [3, { empty: 1, 'few-punctuated-lines': 1 }]);
  const percent = pagesOf([], { judged: { ...filter, thresholds: { 'bullet-lines': 90 } } });
  assert.match(await percent.fail(2), /bullet-lines": expected at most 1, but got 90/);
});

test('the rules of a language are fetched once, and sound text is kept in any script', async () => {
  const stopwords = { cmn_Hani: ['的', '和'], tha_Thai: ['และ', 'ของ'], deu_Latn: ['der', 'und'] };
  const server = await CrawlServer.start();
  try {
    for (const [name, words] of Object.entries(stopwords))
      server.files.set(`${name}.yml`, Buffer.from(fineWebConfig({ stopwords: words, line_punct_thr: 0 })));
    const texts = ['cmn_hans', 'tha', 'deu_1996'].map((code) =>
      declarations([code])[0].paragraphs.slice(0, 12).join('\n'),
    );
    const judged = (settings: object) => ({ use: 'quality-filter', from: 'crawl', ...settings });
    const project = pagesOf(texts, {
      chinese: judged({ language: 'zh' }),
      thai: judged({ config: 'mine.yml' }),
      german: judged({}),
      below: { use: 'language-filter', from: 'german', language: 'de' },
      all: { use: 'compact', from: ['chinese', 'thai', 'german'] },
    });
    project.write('mine.yml', server.files.get('tha_Thai.yml'));
    project.env.AFFINAGE_FINEWEB2_CONFIGS = `${server.url}/`;
    await project.run();
    assert.equal(
      (await project.cat('all')).map(({ text }) => text),
      texts,
    );
    assert.is((await project.run('--set', 'chinese.language=cmn_Hani')).chinese.ran, 0);
    assert.equal(server.requests.map(({ path }) => path).sort(), ['cmn_Hani.yml', 'deu_Latn.yml']);
    assert.match(await project.fail(1, '--set', 'chinese.language=br'), /bre_Latn\.yml.*404/);
    project.env.AFFINAGE_FINEWEB2_CONFIGS = project.at('configs');
    assert.match(await project.fail(2), /cmn_Hani\.yml, which is not in .*configs, .* AFFINAGE_FINEWEB2_CONFIGS/);
  } finally {
    server.stop();
  }
});

test('a language with no rules, and a config that cannot serve, are refused before anything runs', async () => {
  const files = {
    'a.wet': 'not even read',
    'deu_Latn.yml': fineWebConfig(),
    'one.yml': fineWebConfig({ stopwords: ['a'] }),
  };
  const refusals: [object, RegExp][] = [
    [
      { language: 'germann' },
      /no rules for its language, germann\. The nearest that FineWeb-2 has: deu_Latn \(German\)/,
    ],
    [{ language: 'fr', config: 'deu_Latn.yml' }, /the language "fr", but its "config" is deu_Latn\.yml/],
    [{ config: 'one.yml' }, /one\.yml: a document needs 2 distinct stop words, but "stopwords" has 1/],
  ];
  for (const [settings, message] of refusals) {
    const stages = {
      crawl: { use: 'crawl-sample', files: 'a.wet' },
      judged: { use: 'quality-filter', from: 'crawl', ...settings },
    };
    assert.match(await new Project(stages, files).fail(2), message);
  }
});

test.run();
