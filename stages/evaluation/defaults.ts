/** The settings whose default depends on the task. */

const TUNING = {
  words: { epochs: 30, batch: [16], schedule: 'constant', 'head-learning-rate': undefined },
  pairs: { epochs: 10, batch: [32], schedule: 'linear', 'head-learning-rate': 'same' },
} as const;

/** Those of UDPipe Future, and of Straková's entity tagger. */
const HEADS = {
  treebank: { hidden: 512, layers: 2, epochs: 60, batch: [32], schedule: 'step' },
  entities: { hidden: 256, layers: 1, epochs: 10, batch: [8], schedule: 'constant' },
} as const;

export function tuningDefaults(task: string): (typeof TUNING)[keyof typeof TUNING] {
  return TUNING[task === 'nli' ? 'pairs' : 'words'];
}

export function headDefaults(task: string): (typeof HEADS)[keyof typeof HEADS] {
  return HEADS[task === 'ner' ? 'entities' : 'treebank'];
}
