import { sum } from '../../../lib/algorithms/collections.js';
import { TOKENIZER_FILE } from '../../../lib/model/folder.js';
import { questionsOf } from '../../../lib/model/held-out/questions.js';
import { RUNTIMES } from '../../../lib/model/runtimes/options.js';
import { encodeDocuments } from '../../../lib/text/tokenizer/documents.js';
import { loadTokenizer } from '../../../lib/text/tokenizer/index.js';
import { columnOf } from '../../../tests/support/tokenizers.js';
import { atMost, frenchStages, largestGap, modelFilesIn, pipeline, project, python, type Row } from '../harness.js';

/** Each document's masked loss against that of transformers on the same masks. */

const LENGTH = 96;

export default async function* check(): AsyncIterable<Row> {
  for (const architecture of ['roberta', 'modernbert']) {
    const losses = RUNTIMES.map((runtime) => [runtime, { use: 'masked-loss', from: 'few', model: 'model', runtime }]);
    await pipeline({
      ...frenchStages(),
      sample: { use: 'sample', from: 'unique', size: '1MB' },
      few: { use: 'sample', from: 'unique', size: '60kB', seed: 2 },
      vocabulary: { use: 'train-tokenizer', from: 'sample', pieces: 2000 },
      tokens: { use: 'tokenize', from: 'sample', tokenizer: 'vocabulary' },
      packed: { use: 'pack', from: 'tokens', length: LENGTH },
      masked: { use: 'mask', from: 'packed' },
      shards: { use: 'shard', from: 'masked' },
      model: { use: 'train', from: 'shards', architecture, size: 'tiny', steps: 100, batch: 4 },
      ...Object.fromEntries(losses),
    });
    const folder = await project.path('model');
    const tokenizer = await loadTokenizer(modelFilesIn(folder)[TOKENIZER_FILE]);
    const documents = (await project.cat('few')).map(({ text }) => {
      const { ids, lineEnds } = encodeDocuments(columnOf([text]), tokenizer);
      return questionsOf({ ids: ids.values, lineEnds: lineEnds.values }, tokenizer.vocabulary, LENGTH, 1).examples;
    });
    const sequences = documents.flat().map((example) => ({ ...example, ids: [...example.ids] }));
    const [ofSequences] = python<number[][]>('held_out_loss', { folders: [folder], sequences });
    const theirs = documents.map(
      (examples) =>
        sum(ofSequences.splice(0, examples.length), Number) / sum(examples, ({ positions }) => positions.length),
    );
    for (const runtime of RUNTIMES) {
      const ours = (await project.cat(runtime)).map(({ loss, masked }) => loss / masked);
      yield atMost(
        `masked-loss of ${architecture} on ${runtime}, ${ours.length} documents`,
        largestGap(ours, theirs),
        1e-4,
      );
    }
  }
}
