import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FRENCH } from '../support/fasttext.js';
import { Project } from '../support/project.js';
import { wetFile } from '../support/wet.js';

const PROSE = `${FRENCH}
Peu à peu, une croûte fleurie se forme pendant que la pâte devient plus souple sous les doigts.
Les meilleures pièces partent ensuite vers des marchés lointains, emballées dans du papier puis rangées par douzaines.`;

test('drops pages for the first rule they break, by language and by thresholds that can be changed', async () => {
  const filter = { use: 'quality-filter', from: 'crawl' };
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

test.run();
