import { frenchStages, pipeline, project } from './harness.js';

const HELD_OUT_EVERY = 10;

export interface SplitText {
  /** Paths of text files, with a line for each of the lines below. */
  readonly trainPath: string;
  readonly heldOutPath: string;
  /** The stages `train` and `held`, which give the same lines, each as a document. */
  readonly stages: object;
}

/** The distinct French lines of the crawl, with those of every tenth document held out. */
export async function splitFrenchText(mostDocuments = Infinity): Promise<SplitText> {
  await pipeline(frenchStages());
  const texts: string[] = (await project.cat('unique')).slice(0, mostDocuments).map(({ text }) => text);
  const write = (name: string, isHeldOut: boolean): object => {
    const part = texts.filter((_, index) => (index % HELD_OUT_EVERY === 0) === isHeldOut);
    const lines = part.flatMap((text) => text.split('\n'));
    project.write(`${name}.txt`, lines.map((line) => `${line}\n`).join(''));
    project.write(`${name}.jsonl`, lines.map((text) => `${JSON.stringify({ text })}\n`).join(''));
    return { use: 'read', files: `${name}.jsonl` };
  };
  return {
    stages: { train: write('train', false), held: write('held', true) },
    trainPath: project.at('train.txt'),
    heldOutPath: project.at('held.txt'),
  };
}
