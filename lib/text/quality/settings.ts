import type { Threshold, Thresholds } from './rules.js';

/** A language's thresholds and stop words. Those of French and English are built in. */

export interface QualitySettings {
  readonly thresholds: Thresholds;
  readonly stopWords: readonly string[];
  /** The least probability that the corpus's makers asked of their language detector. */
  readonly languageScore: number;
}

/** What FineWeb-2 sets for each language, under the names of its files. */
export interface FineWebConfig {
  readonly dup_line_frac: number;
  /** Pairs of an n-gram's size and a share. */
  readonly top_n_grams: readonly (readonly [number, number])[];
  readonly dup_n_grams: readonly (readonly [number, number])[];
  readonly line_punct_thr: number;
  readonly new_line_ratio: number;
  readonly min_avg_word_length: number;
  readonly max_avg_word_length: number;
  /** In spite of its name, this is the least share of tokens that have a letter. */
  readonly max_non_alpha_words_ratio: number;
  readonly stopwords: readonly string[];
  readonly language_score: number;
}

const IN_EVERY_LANGUAGE: Thresholds = {
  'few-words': 50,
  'many-words': 100_000,
  hashes: 0.1,
  ellipses: 0.1,
  'bullet-lines': 0.9,
  'ellipsis-lines': 0.3,
  'few-stop-words': 2,
};

/** datatrove takes 0 for off, but not in `new_line_ratio` and the rules on n-grams. */
function offAtZero(threshold: number): Threshold {
  return threshold === 0 ? 'off' : threshold;
}

export function settingsFrom(config: FineWebConfig): QualitySettings {
  const thresholds = {
    ...IN_EVERY_LANGUAGE,
    'repeated-lines': offAtZero(config.dup_line_frac),
    ...Object.fromEntries(config.top_n_grams.map(([size, share]) => [`top-${size}-gram`, share])),
    ...Object.fromEntries(config.dup_n_grams.map(([size, share]) => [`repeated-${size}-grams`, share])),
    'few-punctuated-lines': offAtZero(config.line_punct_thr),
    'repeated-text': 0.1,
    'line-breaks': config.new_line_ratio,
    'short-words': offAtZero(config.min_avg_word_length),
    'long-words': offAtZero(config.max_avg_word_length),
    'few-letters': offAtZero(config.max_non_alpha_words_ratio),
  };
  return { thresholds, stopWords: config.stopwords, languageScore: config.language_score };
}

function bySize(firstSize: number, shares: readonly number[]): [number, number][] {
  return shares.map((share, at) => [firstSize + at, share]);
}

/** FineWeb-2's. */
const FRENCH = settingsFrom({
  dup_line_frac: 0.264,
  top_n_grams: bySize(2, [0.161, 0.149, 0.134]),
  dup_n_grams: bySize(5, [0.15, 0.141, 0.131, 0.121, 0.111, 0.1]),
  line_punct_thr: 0.1,
  new_line_ratio: 0.185,
  min_avg_word_length: 2,
  max_avg_word_length: 11,
  max_non_alpha_words_ratio: 0.812,
  stopwords: "de la le et à en l' des du les est d' un une il dans par au".split(' '),
  language_score: 0.824,
});

/** The first FineWeb's, which has four more rules on, and a lower bound on repeated text. */
const ENGLISH = withThresholds(
  settingsFrom({
    dup_line_frac: 0.3,
    top_n_grams: bySize(2, [0.2, 0.18, 0.16]),
    dup_n_grams: bySize(5, [0.15, 0.14, 0.13, 0.12, 0.11, 0.1]),
    line_punct_thr: 0.12,
    new_line_ratio: 0.3,
    min_avg_word_length: 3,
    max_avg_word_length: 10,
    max_non_alpha_words_ratio: 0.8,
    stopwords: 'the be to of and that have with'.split(' '),
    language_score: 0.65,
  }),
  {
    'repeated-paragraphs': 0.3,
    'repeated-paragraph-characters': 0.2,
    'repeated-line-characters': 0.2,
    'short-lines': 0.67,
    'repeated-text': 0.01,
  },
);

export const BUILT_IN_SETTINGS: ReadonlyMap<string, QualitySettings> = new Map([
  ['fr', FRENCH],
  ['en', ENGLISH],
]);

export function withThresholds(settings: QualitySettings, thresholds: Thresholds): QualitySettings {
  const given = Object.entries(thresholds).filter(([, threshold]) => threshold !== undefined);
  return { ...settings, thresholds: { ...settings.thresholds, ...Object.fromEntries(given) } };
}
