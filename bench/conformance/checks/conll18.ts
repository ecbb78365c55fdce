import { join } from 'node:path';
import { atMost, data, pipeline, python, type Row, same } from '../harness.js';
import { treebankFile, tunedModels } from '../tuned.js';

/** Our scores against those that the Universal Dependencies scorer gives the files that we write, and Table 2. */

const PAPER_TABLE_2 = { sequoia: [68_615, 3099], spoken: [34_972, 2786], partut: [27_658, 1020] };

export default async function* check(): AsyncIterable<Row> {
  for (const [name, expected] of Object.entries(PAPER_TABLE_2)) {
    const treebank = { use: 'dataset', train: data(`ud/${name}/*.conllu`) };
    const counted = await pipeline({ treebank, table: { use: 'stats', from: 'treebank' } });
    const [{ tokens, sentences }] = await counted.cat('table');
    yield same(`The paper's Table 2: tokens and sentences of ${name}`, [tokens, sentences], expected);
  }

  const project = await tunedModels();
  for (const stage of ['tagger', 'parser']) {
    const folder = await project.path(stage);
    for (const { split, metric, value } of await project.cat(`${stage}-score`)) {
      const files = { gold: treebankFile(split), system: join(folder, `${split}.conllu`) };
      const theirs = python<Record<string, number>>('conll18', files)[metric];
      yield atMost(
        `CoNLL 2018 scorer: difference from our ${split} ${metric} of ${value.toFixed(2)}`,
        Math.abs(value - theirs),
        1e-9,
      );
    }
  }
}
