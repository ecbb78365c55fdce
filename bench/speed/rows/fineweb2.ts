import { data } from '../../conformance/harness.js';
import { emptyFolder, type Row, timePython } from '../harness.js';
import { LANGUAGE_MODEL } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';

/** The recipe's stages from WARC files to German prose, less the search for near copies, which has its own row. */

export const position = 2;

export default async function* rows(): AsyncIterable<Row> {
  const config = data('fineweb-2/deu_Latn.yml');
  const pipeline = new TimedPipeline('fineweb2', {
    crawl: { use: 'warc', files: data('html/*.warc.gz'), store: false },
    text: { use: 'extract', from: 'crawl', favor: 'precision' },
    german: { use: 'language-filter', from: 'text', language: 'de', model: LANGUAGE_MODEL, config },
    prose: { use: 'quality-filter', from: 'german', config },
  });
  yield {
    name: 'WARC → main text → language → quality, whole run',
    peer: 'datatrove with trafilatura',
    target: 6,
    ours(cores) {
      const { report, ...usage } = pipeline.time(cores, 'prose');
      const characters = pipeline.texts('prose').join('').length;
      return { ...usage, work: { documents: report.rows, characters } };
    },
    theirs: (cores) =>
      timePython(cores, 'datatrove_web', {
        crawl: data('html'),
        model: LANGUAGE_MODEL,
        config,
        folder: emptyFolder('peer'),
      }),
    // The two extractors do not take quite the same text from a page.
    tolerance: { documents: 0.1, characters: 0.15 },
  };
}
