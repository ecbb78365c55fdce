import { Random } from '../../../lib/algorithms/random.js';
import { ENGLISH_SPLITTING, FRENCH_SPLITTING } from '../../../lib/text/quality/splitting.js';
import { WordSplitter } from '../../../lib/text/quality/tokens.js';
import { atLeast, atMost, frenchStages, pipeline, python, type Row } from '../harness.js';

/**
 * `quality-filter` against datatrove, on seeded samples of the crawl, since spaCy takes minutes over all of it.
 * datatrove also judges each text on our words: a difference that then goes away comes from word splitting alone.
 */

const LEAST_AGREEMENT_PERCENT = 98;
const SAMPLES = [
  { language: 'fr', splitting: FRENCH_SPLITTING, size: 1000 },
  { language: 'en', splitting: ENGLISH_SPLITTING, size: 400 },
];

type Verdicts = { own: string | null; withOurWords: string | null }[];

export default async function* check(): AsyncIterable<Row> {
  const { crawl, filtered } = frenchStages();
  for (const { language, splitting, size } of SAMPLES) {
    const project = await pipeline({
      crawl,
      pages: { ...filtered, language, level: 'document', threshold: 0.5, 'min-chars': 0 },
      good: { use: 'quality-filter', from: 'pages', language },
    });
    const sample = new Random(1).shuffle(await project.cat('pages')).slice(0, size);
    const kept = new Set((await project.cat('good')).map(({ id }) => id));
    const texts: string[] = sample.map(({ text }) => text);
    const splitter = new WordSplitter(splitting);
    const words = texts.map((text) => Array.from(splitter.split(Buffer.from(text)), (token) => splitter.texts[token]));
    const verdicts = python<Verdicts>('datatrove', { language, texts, words });
    const differences = (kind: keyof Verdicts[number]): number =>
      sample.filter(({ id }, index) => kept.has(id) !== (verdicts[index][kind] === null)).length;

    const agreement = 100 * (1 - differences('own') / sample.length);
    const dropped = verdicts.filter(({ own }) => own !== null).length;
    const name = `datatrove, ${language}: same decision on ${sample.length} documents, of which it drops ${dropped}`;
    yield atLeast(name, agreement, LEAST_AGREEMENT_PERCENT, '%');
    yield atMost(`datatrove, ${language}: differences not due to word splitting`, differences('withOurWords'), 0);
  }
}
