import { memoised } from '../algorithms/collections.js';
import type { Labels, Sentence } from '../formats/datasets/sentence.js';
import { spansOf } from './spans.js';
import type { ClassTallies, Tallies } from './tallies.js';

export { percent } from './tallies.js';

/**
 * UPOS, UAS and LAS follow the CoNLL 2018 scorer on gold words: punctuation counts, and a relation is cut at its
 * first colon. F1 follows conlleval: start, end and type must all match, and counts are pooled over sentences.
 */

export const TASKS = ['upos', 'parse', 'ner', 'nli', 'classify'] as const;
export type TaskName = (typeof TASKS)[number];
export const METRICS = ['upos', 'uas', 'las', 'f1', 'accuracy', 'macro-f1', 'loss'] as const;
export type Metric = (typeof METRICS)[number];
/** Those that set predicted labels beside the true ones. */
export type LabelMetric = Exclude<Metric, 'loss'>;

/** The metric that chooses a task's best epoch and settings. */
export const DECIDING_METRIC: Record<TaskName, LabelMetric> = {
  upos: 'upos',
  parse: 'las',
  ner: 'f1',
  nli: 'accuracy',
  classify: 'accuracy',
};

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

type Ratio = Exclude<LabelMetric, 'macro-f1'>;

const RATIOS: Record<Ratio, { needs: keyof Labels; tally: (gold: Full, predicted: Full) => Tally }> = {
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

function tallyClasses(gold: readonly Labels[], predicted: readonly Labels[]): ClassTallies {
  const numbers = new Map<string | undefined, number>();
  const numbered = (rows: readonly Labels[]): Int32Array =>
    Int32Array.from(rows, ({ label }) => memoised(numbers, label, () => numbers.size));
  return { gold: numbered(gold), predicted: numbered(predicted), classes: numbers.size };
}

/** The metrics that can be computed from a prediction. Inference has even classes, and is scored by accuracy alone. */
export function metricsOf(gold: Sentence, predicted: Labels): LabelMetric[] {
  const ratios = (Object.keys(RATIOS) as Ratio[]).filter((metric) => predicted[RATIOS[metric].needs] !== undefined);
  return predicted.label !== undefined && !gold.hypothesis ? [...ratios, 'macro-f1'] : ratios;
}

/** The true labels that a metric reads. */
export function goldOf(metric: LabelMetric, gold: Labels): unknown {
  return gold[metric === 'macro-f1' ? 'label' : RATIOS[metric].needs];
}

export function tally(metric: LabelMetric, gold: readonly Labels[], predicted: readonly Labels[]): Tallies {
  if (metric === 'macro-f1') return tallyClasses(gold, predicted);
  const terms = gold.map((labels, sentence) => RATIOS[metric].tally(labels as Full, predicted[sentence] as Full));
  return { hits: Int32Array.from(terms, ([hits]) => hits), total: Int32Array.from(terms, ([, total]) => total) };
}
