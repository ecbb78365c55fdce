import { sum } from '../../../dist/lib/collections.js';
import { languageModelShapes } from '../../../dist/lib/model/architecture.js';
import { openModel } from '../../../dist/lib/model/folder.js';
import { feedsOf, layoutOf } from '../../../dist/lib/model/pretraining/feeds.js';
import { maskedLanguageProgram } from '../../../dist/lib/model/pretraining/objective.js';
import { modelFiles } from './model-files.js';
import { job, timeSection } from './section.js';

const MASK_RATE = 0.15;

const model = openModel(modelFiles);
const config = { ...model.config, dropout: job.dropout, attentionDropout: job.dropout };
const [first] = job.timed;
const layout = layoutOf(first.length, first[0].ids.length, MASK_RATE, config.pad);
const program = maskedLanguageProgram(config, layout, job.precision, 1);
program.write(model.read(languageModelShapes(config)));

function step(batch) {
  const feeds = [...feedsOf(batch, layout)];
  const last = feeds.pop();
  return sum(feeds, (feed) => program.accumulate('train', feed)) + program.step('train', last, job.rate);
}

job.untimed.forEach(step);
await timeSection(() => ({ loss: job.timed.map(step).at(-1), tokens: sum(job.timed.flat(), ({ ids }) => ids.length) }));
