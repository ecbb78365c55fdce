import { writeFileSync } from 'node:fs';
import { data, frenchStages } from '../conformance/harness.js';
import { workPath } from './harness.js';
import { TimedPipeline } from './pipelines.js';

/** The real text that the corpus rows share. */

export const LANGUAGE_MODEL: string = data('models/lid.176.ftz');
export const CAMEMBERT_TOKENIZER: string = data('models/camembert-tokenizer/tokenizer.json');

export function corpus(stage: 'crawl' | 'unique'): TimedPipeline {
  return new TimedPipeline('corpus', frenchStages(), true).prepare(stage);
}

/** The lines of the whole crawl, or its distinct French ones. */
export function linesOf(stage: 'crawl' | 'unique'): string[] {
  return corpus(stage)
    .texts(stage)
    .flatMap((text) => text.split('\n'));
}

export function writeLines(name: string, lines: readonly string[]): string {
  writeFileSync(workPath(name), `${lines.join('\n')}\n`);
  return workPath(name);
}

/** A `read` stage with a document for each line. */
export function readingStage(name: string, lines: readonly string[]): object {
  const rows = lines.map((text) => JSON.stringify({ text }));
  return { use: 'read', files: writeLines(name, rows) };
}
