import { stringify } from 'yaml';

/** A file in the form of FineWeb-2's, with made-up values that let most prose through. */
export function fineWebConfig(changes: object = {}) {
  return stringify({
    dup_line_frac: 0.3,
    dup_n_grams: [5, 6, 7, 8, 9, 10].map((size) => [size, 0.2]),
    language_score: 0.7,
    line_punct_thr: 0.1,
    max_avg_word_length: 9,
    max_non_alpha_words_ratio: 0.75,
    min_avg_word_length: 1,
    new_line_ratio: 0.2,
    stopwords: ['der', 'und', 'die'],
    top_n_grams: [2, 3, 4].map((size) => [size, 0.25]),
    ...changes,
  });
}
