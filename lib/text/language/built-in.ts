import { type Detection, type Detector, UNDETECTED } from './detector.js';

/**
 * The detector that needs no download: the package eld. It reads only the start of a text, so a long one is judged
 * by several excerpts. Its scores are not probabilities: a softmax turns the winner's lead into a confidence.
 */

/** Listed here, since loading eld's tables to check a pipeline would slow every command. */
export const BUILT_IN_LANGUAGES: readonly string[] = (
  'am ar az be bg bn ca cs da de el en es et eu fa fi fr gu he hi hr hu hy is it ja ka kn ko ' +
  'ku lo lt lv ml mr ms nl no or pa pl pt ro ru sk sl sq sr sv ta te th tl tr uk ur vi yo zh'
).split(' ');

const EXCERPT_BYTES = 400;
const BYTES_PER_EXCERPT = 1000;
const MOST_EXCERPTS = 16;
const TEMPERATURE = 0.015;

export async function builtInDetector(): Promise<Detector> {
  const { eld } = await import('eld/small');
  const decoder = new TextDecoder();

  function detect(bytes: Uint8Array, start: number, end: number): Detection {
    const excerpts = Math.min(MOST_EXCERPTS, Math.ceil((end - start) / BYTES_PER_EXCERPT));
    const means = new Array<number>(BUILT_IN_LANGUAGES.length).fill(0);
    for (let excerpt = 0; excerpt < excerpts; excerpt++) {
      const from = start + Math.floor((excerpt * (end - start)) / excerpts);
      const scores = eld.detect(decoder.decode(bytes.subarray(from, Math.min(end, from + EXCERPT_BYTES)))).getScores();
      for (const [label, language] of BUILT_IN_LANGUAGES.entries()) means[label] += (scores[language] ?? 0) / excerpts;
    }
    const top = Math.max(...means);
    if (top === 0) return UNDETECTED;
    const total = means.reduce((sum, mean) => sum + Math.exp((mean - top) / TEMPERATURE), 0);
    return { label: means.indexOf(top), probability: 1 / total };
  }

  return { labels: BUILT_IN_LANGUAGES, detect };
}
