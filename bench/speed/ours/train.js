import { sum } from '../../../dist/lib/algorithms/collections.js';
import { languageModelShapes, withDropout } from '../../../dist/lib/model/encoder.js';
import { openModel } from '../../../dist/lib/model/folder.js';
import { feedsOf, layoutOf } from '../../../dist/lib/model/pretraining/feeds.js';
import { maskedLanguageProgram } from '../../../dist/lib/model/pretraining/objective.js';
import { modelFiles } from './model-files.js';
import { withRuntime } from './runtime.js';
import { job, timeSection } from './section.js';

const MASK_RATE = 0.15;

const model = openModel(modelFiles);
const config = withDropout(model.config, job.dropout);
const [first] = job.timed;

await withRuntime(async (runtime) => {
  const layout = layoutOf(first.length, first[0].ids.length, MASK_RATE, config.pad, !runtime.takesAnyLength);
  const session = await runtime.load(maskedLanguageProgram(config, layout, { precision: job.precision, seed: 1 }));
  await session.write(model.read(languageModelShapes(config)));
  const train = async (batches) => {
    const losses = [];
    for (const batch of batches) losses.push(...(await session.step('train', feedsOf(batch, layout), job.rate)));
    return [...losses, ...(await session.finish())].at(-1);
  };
  await train(job.untimed);
  await timeSection(async () => ({
    loss: await train(job.timed),
    tokens: sum(job.timed.flat(), ({ ids }) => ids.length),
  }));
});
