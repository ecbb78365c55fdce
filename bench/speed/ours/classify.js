import { TextBuilder } from '../../../dist/lib/arrow/builders.js';
import { TextModel } from '../../../dist/lib/model/documents/text-model.js';
import { openModel, textLengthOf } from '../../../dist/lib/model/folder.js';
import { modelFiles } from './model-files.js';
import { withRuntime } from './runtime.js';
import { job, timeSection } from './section.js';

const texts = new TextBuilder();
for (const text of job.texts) texts.addString(text);

async function classify(runtime) {
  const settings = { output: { classes: 1 }, length: textLengthOf(modelFiles), precision: 'fp32' };
  const model = await TextModel.on(runtime, openModel(modelFiles), settings);
  const { values } = await model.run(texts.toColumn(), () => {});
  return { documents: values.length, logitSquares: values.reduce((total, logit) => total + logit ** 2, 0) };
}

await withRuntime((runtime) => timeSection(() => classify(runtime)));
