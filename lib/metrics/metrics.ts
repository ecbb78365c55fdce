import type { Labels } from '../formats/datasets/sentence.js';
import { spansOf } from './spans.js';

/**
 * UPOS, UAS and LAS follow the CoNLL 2018 scorer on gold words: punctuation counts, and a relation is cut at its
 * first colon. F1 follows conlleval: start, end and type must all match, and counts are pooled over sentences.
 */

export const TASKS = ['upos', 'parse', 'ner', 'nli', 'classify'] as const;
export type TaskName = (typeof TASKS)[number];
export type Metric = 'upos' | 'uas' | 'las' | 'f1' | 'accuracy';

/** The metric that chooses a task's best epoch and settings. */
export const DECIDING_METRIC: Record<TaskName, Metric> = {
  upos: 'upos',
  parse: 'las',
  ner: 'f1',
  nli: 'accuracy',
  classify: 'accuracy',
};

/** Every metric is a sum of `hits` over a sum of `total`, with one term for each sentence. */
export interface Tallies {
  readonly hits: Int32Array;
  readonly total: Int32Array;
}

type Full = Required<Labels>;
type Tally = [hits: number, total: number];

function tallyWords<Label>(gold: readonly Label[], isRight: (label: Label, word: number) => boolean): Tally {
  return [gold.filter(isRight).length, gold.length];
}

function universal(relation: string): string {
  return relation.split(':')[0];
}

function tallyEntities(gold: Full, predicted: Full): Tally {
  const [wanted, found] = [gold, predicted].map(({ entities }) =>
    spansOf(entities).map(({ type, start, end }) => `${start} ${end} ${type}`),
  );
  return [2 * found.filter((span) => wanted.includes(span)).length, wanted.length + found.length];
}

const METRICS: Record<Metric, { needs: keyof Labels; tally: (gold: Full, predicted: Full) => Tally }> = {
  upos: { needs: 'upos', tally: (gold, { upos }) => tallyWords(gold.upos, (tag, word) => tag === upos[word]) },
  uas: { needs: 'heads', tally: (gold, { heads }) => tallyWords(gold.heads, (head, word) => head === heads[word]) },
  las: {
    needs: 'relations',
    tally: (gold, { heads, relations }) =>
      tallyWords(
        gold.heads,
        (head, word) => head === heads[word] && universal(gold.relations[word]) === universal(relations[word]),
      ),
  },
  f1: { needs: 'entities', tally: tallyEntities },
  accuracy: { needs: 'label', tally: (gold, { label }) => [Number(gold.label === label), 1] },
};

/** The metrics that can be computed from a prediction. */
export function metricsOf(predicted: Labels): Metric[] {
  return (Object.keys(METRICS) as Metric[]).filter((metric) => predicted[METRICS[metric].needs] !== undefined);
}

export function tally(metric: Metric, gold: readonly Labels[], predicted: readonly Labels[]): Tallies {
  const terms = gold.map((labels, sentence) => METRICS[metric].tally(labels as Full, predicted[sentence] as Full));
  return { hits: Int32Array.from(terms, ([hits]) => hits), total: Int32Array.from(terms, ([, total]) => total) };
}

/** The score, with each sentence counted `weights` times if they are given. It is 0 where there is nothing to find. */
export function percent({ hits, total }: Tallies, weights?: Int32Array): number {
  let allHits = 0;
  let all = 0;
  for (let sentence = 0; sentence < hits.length; sentence++) {
    const weight = weights ? weights[sentence] : 1;
    allHits += weight * hits[sentence];
    all += weight * total[sentence];
  }
  return all === 0 ? 0 : (100 * allHits) / all;
}
