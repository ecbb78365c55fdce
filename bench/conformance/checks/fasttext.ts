import { FastTextDetector, readClassifier } from '../../../lib/text/language/fasttext.js';
import { atMost, data, frenchStages, pipeline, python, type Row } from '../harness.js';

/** Language ID against fastText: every line of the crawl with lid.176.ftz, and a share of them with other models. */

const PROBABILITY_TOLERANCE = 1e-4;
const STRIDE = 40;

type Predictions = Record<string, { path: string; top: [label: string, probability: number][] }>;

export default async function* check(): AsyncIterable<Row> {
  const project = await pipeline({ crawl: frenchStages().crawl });
  const lines: string[] = (await project.cat('crawl')).flatMap(({ text }) => text.split('\n'));
  const job = { lines, stride: STRIDE, model: data('models/lid.176.ftz'), folder: project.folder };
  for (const [name, { path, top }] of Object.entries(python<Predictions>('fasttext', job))) {
    const detector = new FastTextDetector(readClassifier(path, name));
    const stride = top.length === lines.length ? 1 : STRIDE;
    let otherLabels = 0;
    let largestGap = 0;
    for (const [index, [label, probability]] of top.entries()) {
      const bytes = Buffer.from(lines[index * stride]);
      const ours = detector.detect(bytes, 0, bytes.length);
      if (detector.labels[ours.label] !== label) otherLabels++;
      largestGap = Math.max(largestGap, Math.abs(ours.probability - probability));
    }
    yield atMost(`fastText, ${name}: other labels in ${top.length} lines`, otherLabels, 0);
    yield atMost(`fastText, ${name}: largest gap in probability`, largestGap, PROBABILITY_TOLERANCE);
  }
}
