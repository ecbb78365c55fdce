import { openModel } from '../../../dist/lib/model/folder.js';
import { wordVectors } from '../../../dist/lib/model/word-vectors.js';
import { modelFiles } from './model-files.js';
import { withRuntime } from './runtime.js';
import { job, timeSection } from './section.js';

async function embed(runtime) {
  const model = openModel(modelFiles);
  const sentences = job.sentences.map(({ words }) => words);
  const work = { words: 0, firstColumnSquares: 0 };
  for await (const vectors of wordVectors(runtime, model, sentences, 'fp32')) {
    for (let at = 0; at < vectors.length; at += model.config.hidden) {
      work.words++;
      work.firstColumnSquares += vectors[at] ** 2;
    }
  }
  return work;
}

await withRuntime((runtime) => timeSection(() => embed(runtime)));
