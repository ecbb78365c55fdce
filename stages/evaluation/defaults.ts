/** The settings whose default depends on the task. */

const TUNING = {
  words: { epochs: 30, batch: [16], schedule: 'constant', 'head-learning-rate': undefined },
  pairs: { epochs: 10, batch: [32], schedule: 'linear', 'head-learning-rate': 'same' },
  texts: { epochs: 5, batch: [16], schedule: 'linear', 'head-learning-rate': 'same' },
} as const;

/** Those of UDPipe Future, and of Straková's entity tagger. */
const HEADS = {
  treebank: { hidden: 512, layers: 2, epochs: 60, batch: [32], schedule: 'step' },
  entities: { hidden: 256, layers: 1, epochs: 10, batch: [8], schedule: 'constant' },
} as const;

/** A wider model needs a lower rate. For pairs, 1e-5 is RoBERTa's for MNLI. For texts, 3e-5 is in BERT's range for GLUE. */
const RATES = [
  { widest: 128, words: 1e-3, pairs: 2e-4, texts: 5e-4 },
  { widest: 256, words: 5e-4, pairs: 1e-4, texts: 2e-4 },
  { widest: 512, words: 5e-5, pairs: 1e-5, texts: 1e-4 },
  { widest: 768, words: 5e-5, pairs: 1e-5, texts: 3e-5 },
  { widest: Number.POSITIVE_INFINITY, words: 2e-5, pairs: 1e-5, texts: 1e-5 },
];

/** What a task gives labels to. */
function unitOf(task: string): keyof typeof TUNING {
  if (task === 'classify') return 'texts';
  return task === 'nli' ? 'pairs' : 'words';
}

export function tuningDefaults(task: string): (typeof TUNING)[keyof typeof TUNING] {
  return TUNING[unitOf(task)];
}

export function tuningRate(task: string, width: number): number {
  return RATES.filter(({ widest }) => width <= widest)[0][unitOf(task)];
}

export function headDefaults(task: string): (typeof HEADS)[keyof typeof HEADS] {
  return HEADS[task === 'ner' ? 'entities' : 'treebank'];
}
