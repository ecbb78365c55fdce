import { groupBy } from '../../../lib/algorithms/collections.js';
import { Random } from '../../../lib/algorithms/random.js';
import { usualCode } from '../../../lib/text/language/codes.js';
import { tokensOf } from '../../../tests/support/tokens-of.js';
import { atLeast, atMost, data, frenchStages, pipeline, python, type Row } from '../harness.js';

/**
 * `quality-filter` against datatrove, on seeded samples of the crawl and of the extracted pages, since spaCy takes
 * minutes over all of them. datatrove also judges each text on our words: a difference that then goes away comes from
 * word splitting alone. Our dictionaries of Chinese and Japanese are not datatrove's, so less is asked of those.
 */

const SAMPLES = [
  { language: 'fra_Latn', size: 1000, leastPercent: 98 },
  { language: 'eng_Latn', size: 400, leastPercent: 98 },
  { language: 'deu_Latn', size: 400, leastPercent: 97 },
  { language: 'spa_Latn', size: 400, leastPercent: 97 },
  { language: 'rus_Cyrl', size: 400, leastPercent: 97 },
  { language: 'arb_Arab', size: 400, leastPercent: 97 },
  { language: 'cmn_Hani', size: 400, leastPercent: 90 },
  { language: 'jpn_Jpan', size: 400, leastPercent: 90 },
];

type Verdicts = { own: string | null; withOurWords: string | null }[];

export default async function* check(): AsyncIterable<Row> {
  const { crawl, filtered } = frenchStages();
  const byDocument = { level: 'document', threshold: 0.5, 'min-chars': 0 };
  for (const { language, size, leastPercent } of SAMPLES) {
    const config = language === 'eng_Latn' ? undefined : data(`fineweb-2/${language}.yml`);
    const project = await pipeline({
      crawl,
      html: { use: 'warc', files: data('html/*.warc.gz') },
      extracted: { use: 'extract', from: 'html' },
      labelled: { ...filtered, from: ['crawl', 'extracted'], language: 'all', ...byDocument },
      pages: { use: 'where', from: 'labelled', keep: `language == '${usualCode(language)}'` },
      // French is judged by the settings that are built in, and datatrove reads them from the file.
      good: { use: 'quality-filter', from: 'pages', language, config: language === 'fra_Latn' ? undefined : config },
    });
    const sample = new Random(1).shuffle(await project.cat('pages')).slice(0, size);
    const kept = new Set((await project.cat('good')).map(({ id }) => id));
    const texts: string[] = sample.map(({ text }) => text);
    const words = texts.map((text) => tokensOf(text, language));
    const verdicts = python<Verdicts>('datatrove', { language, config, texts, words });
    const differing = (kind: keyof Verdicts[number]): Verdicts =>
      verdicts.filter((verdict, index) => kept.has(sample[index].id) !== (verdict[kind] === null));

    const agreement = 100 * (1 - differing('own').length / sample.length);
    const dropped = verdicts.filter(({ own }) => own !== null).length;
    const byRule = groupBy(differing('own'), ({ own, withOurWords }) => own ?? withOurWords);
    const causes = [...byRule].map(([rule, some]) => `; ${some.length} differ by ${rule}`).join('');
    const name = `datatrove, ${language}: same decision on ${sample.length} documents, of which it drops ${dropped}`;
    yield atLeast(name + causes, agreement, leastPercent, '%');
    yield atMost(`datatrove, ${language}: differences not due to word splitting`, differing('withOurWords').length, 0);
  }
}
