import { readArpa } from '../../../dist/lib/formats/arpa-reader.js';
import { Scorer } from '../../../dist/lib/text/ngram/perplexity.js';
import { fileAt, job, readLines, timeSection } from './section.js';

const scorer = new Scorer(await readArpa(fileAt(job.model)));
const lines = readLines(job.lines);

timeSection(() => ({ logProbability: scorer.score(lines).scores.reduce((total, score) => total + score) }));
