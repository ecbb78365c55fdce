import { FastTextDetector, readClassifier } from '../../../dist/lib/text/language/fasttext.js';
import { job, readLines, timeSection } from './section.js';

const detector = new FastTextDetector(readClassifier(job.model, job.model));
const french = detector.labels.indexOf('fr');
const { values, offsets } = readLines(job.lines);

timeSection(() => {
  let frenchLines = 0;
  for (let row = 0; row < offsets.length - 1; row++) {
    if (detector.detect(values, offsets[row], offsets[row + 1]).label === french) frenchLines++;
  }
  return { lines: offsets.length - 1, frenchLines };
});
