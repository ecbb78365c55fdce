import { writeFileSync } from 'node:fs';
import { data, frenchStages } from '../conformance/harness.js';
import { workPath } from './harness.js';
import { TimedPipeline } from './pipelines.js';

/** The real text that the corpus rows share. */

const FILES = 8;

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

/** A `read` stage of the distinct French text, in eight files as the crawl is, so that every release gets the same. */
export function frenchDocuments(): object {
  const rows = corpus('unique')
    .texts('unique')
    .map((text) => JSON.stringify({ text }));
  const size = Math.ceil(rows.length / FILES);
  const files = Array.from({ length: FILES }, (_, at) =>
    writeLines(`french-${at}.jsonl`, rows.slice(at * size, (at + 1) * size)),
  );
  return { use: 'read', files };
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
