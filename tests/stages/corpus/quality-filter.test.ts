import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ENGLISH, FRENCH } from '../../support/fasttext.js';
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

  const finnish = pagesOf([], { above: only('fi', 'crawl'), after: quality('above') });
  assert.match(await finnish.fail(2), /no rules for its language, fi, from "above"/);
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

test.run();
