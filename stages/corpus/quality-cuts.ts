import type { RecordBatch } from 'apache-arrow';
import type { Cut } from '../../engine/pipeline/cuts.js';
import { rowOf, textColumn } from '../../lib/arrow/columns.js';
import { qualityJudge } from '../../lib/text/quality/judge.js';
import { activeRules, breaks, isShare, RULES } from '../../lib/text/quality/rules.js';
import type { QualitySettings } from '../../lib/text/quality/settings.js';

/** The cuts of `quality-filter`, for the report: one for each rule that is on. */

const FACTORS = [0.5, 0.75, 0.9, 1.1, 1.25, 1.5, 2];

const MEASURES: Readonly<Record<string, string>> = {
  'repeated-paragraphs': 'share of paragraphs that are repeats',
  'repeated-paragraph-characters': 'share of characters in repeated paragraphs',
  'repeated-lines': 'share of lines that are repeats',
  'repeated-line-characters': 'share of characters in repeated lines',
  'few-punctuated-lines': 'share of lines that end a sentence',
  'short-lines': 'share of lines of 30 characters or fewer',
  'repeated-text': 'share of characters in repeated lines',
  'line-breaks': 'rate of line breaks for each token',
  'few-words': 'number of words',
  'many-words': 'number of words',
  'short-words': 'mean length of a word',
  'long-words': 'mean length of a word',
  hashes: 'rate of hash signs for each token',
  ellipses: 'rate of ellipses for each token',
  'bullet-lines': 'share of lines that begin with a bullet',
  'ellipsis-lines': 'share of lines that end in an ellipsis',
  'few-letters': 'share of tokens that have a letter',
  'few-stop-words': 'number of distinct stop words',
};

function measureOf(rule: string): string {
  const ngram = rule.replace(/^\w+-/, '');
  return MEASURES[rule] ?? `share of characters in ${rule.startsWith('top') ? 'the commonest' : 'repeated'} ${ngram}`;
}

export const QUALITY_REASONS: Readonly<Record<string, string>> = Object.fromEntries(
  RULES.map(({ name, drops }) => [name, `a ${drops === '>' ? 'high' : 'low'} ${measureOf(name)}`]),
);

function alternativesTo(threshold: number, rule: string): number[] {
  const isCount = measureOf(rule).startsWith('number');
  const values = FACTORS.map((factor) => factor * threshold);
  return values
    .map((value) => (isCount ? Math.round(value) : Number(value.toPrecision(2))))
    .filter((value) => !isShare(rule) || value <= 1);
}

export function qualityCuts(batch: RecordBatch, language: string | undefined, settings: QualitySettings): Cut[] {
  const rules = activeRules(settings.thresholds);
  const texts = textColumn(batch, 'text');
  // With every rule off, the judge gives every measure of each text that is not blank.
  const measures = new Array<number[] | undefined>(batch.numRows).fill(undefined);
  let row = 0;
  const measure = qualityJudge(language, { ...settings, thresholds: {} }, (values) => {
    measures[row] = values;
  });
  for (; row < batch.numRows; row++) measure(rowOf(texts, row));
  const broken = measures.map((values) => values && rules.filter((rule) => breaks(rule, values[rule.index])));
  return rules.map((rule) => ({
    setting: `thresholds.${rule.name}`,
    measure: measureOf(rule.name),
    unit: 'document',
    comparison: rule.drops === '>' ? '<=' : '>=',
    value: rule.threshold,
    alternatives: alternativesTo(rule.threshold, rule.name),
    isLogarithmic: measureOf(rule.name) === 'number of words',
    texts: measures.map((values, row) => {
      const score = values?.[rule.index] ?? Number.NaN;
      const passesOthers = broken[row]?.every((other) => other === rule) ?? false;
      // A share of nothing breaks no rule.
      return { row, score, isKeptIfPasses: passesOthers, isKeptIfFails: passesOthers && Number.isNaN(score) };
    }),
  }));
}
