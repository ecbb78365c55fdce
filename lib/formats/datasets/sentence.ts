/** The rows of a dataset, as plain objects. `schemas/evaluation.ts` describes the columns. */

export const SPLITS = ['train', 'dev', 'test'] as const;
export type Split = (typeof SPLITS)[number];

/** The head of a word that the treebank does not attach. */
export const NO_HEAD = -1;

/** What a dataset gives, and a model predicts. */
export interface Labels {
  readonly upos?: readonly string[];
  readonly heads?: readonly number[];
  readonly relations?: readonly string[];
  readonly entities?: readonly string[];
  readonly label?: string;
}

export interface Sentence extends Labels {
  /** The sentence's id in its file, if it has one. */
  readonly id?: string;
  readonly words: readonly string[];
  readonly hypothesis?: readonly string[];
  /** A text to classify, as it was written. */
  readonly text?: string;
  /** Where its file has it, for a message about its label. */
  readonly place?: string;
  /** The names that its file gives to the numbers of classes. */
  readonly classNames?: readonly string[];
  readonly tokens?: number;
  readonly conllu?: string;
}

export interface DatasetRow extends Sentence {
  readonly id: string;
  readonly split: Split;
}

/** A parser scores every pair of words, so a file with no sentence breaks must not pass for one sentence. */
export const MOST_WORDS = 2000;

export interface ClassNames {
  /** The classes or tags that the numbers from 0 stand for, if the user has named them. */
  readonly labels?: readonly string[];
}
