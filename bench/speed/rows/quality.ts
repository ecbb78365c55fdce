import { emptyFolder, type Row, timePython } from '../harness.js';
import { frenchDocuments } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';
import { againstFirstRelease } from '../release.js';

/** The French rules. datatrove is too slow for all the text, so its row has a sample. */

export const position = 3;

export default async function* rows(): AsyncIterable<Row> {
  const [name, french] = ['`quality-filter`, whole stage', frenchDocuments()];
  const sound = { use: 'quality-filter', from: 'french', language: 'fr' };
  yield {
    name,
    target: 4,
    ...againstFirstRelease({ french, sound }, { prepared: 'french', timed: 'sound' }, (_, kept) => ({ kept })),
  };

  const stages = { all: french, french: { use: 'sample', from: 'all', size: '3MB' }, sound };
  const pipeline = new TimedPipeline('quality', stages).prepare('french');
  const shards = pipeline.path('french');
  yield {
    name: `${name}, on 3 MB`,
    peer: "datatrove's Gopher and FineWeb filters",
    target: 20,
    ours(cores) {
      const { report, ...usage } = pipeline.time(cores, 'sound');
      return { ...usage, work: { kept: report.rows } };
    },
    theirs: (cores) => timePython(cores, 'datatrove_quality', { shards, folder: emptyFolder('peer') }),
    // Our words are not quite spaCy's.
    tolerance: { kept: 0.03 },
  };
}
