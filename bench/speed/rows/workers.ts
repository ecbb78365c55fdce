import { frenchStages } from '../../conformance/harness.js';
import type { Row, Run } from '../harness.js';
import { CAMEMBERT_TOKENIZER } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';

/** OSCAR's stages, then tokens. On two cores even one worker uses both, since Node compiles and inflates on the other. */

export const position = 8;

export default async function* rows(): AsyncIterable<Row> {
  const pipeline = new TimedPipeline('workers', {
    ...frenchStages(),
    tokens: { use: 'tokenize', from: 'unique', tokenizer: CAMEMBERT_TOKENIZER },
  });
  function run(cores: number, workers: number): Run {
    const { report, ...usage } = pipeline.time(cores, 'tokens', workers);
    return { ...usage, work: { documents: report.rows, tasks: report.ran } };
  }
  const row = { name: 'Two workers, corpus stages', target: 1.8, cores: 2, ours: (cores: number) => run(cores, 2) };
  yield { ...row, peer: 'one worker on the same two cores', theirs: (cores) => run(cores, 1) };
  yield { ...row, peer: 'one worker on one core', theirs: () => run(1, 1) };
}
