import { Field, Float64, type RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice } from '../../engine/pipeline/params.js';
import { type Declaration, defineStage, type Task } from '../../engine/pipeline/stage.js';
import { addColumn } from '../../engine/task/columns.js';
import { filterDocuments } from '../../engine/task/filter.js';
import { rowOf, textColumn } from '../../lib/arrow/columns.js';
import { UsageError } from '../../lib/messages/errors.js';
import { usualCode } from '../../lib/text/language/codes.js';
import {
  isShare,
  QUALITY_LANGUAGES,
  type QualityLanguage,
  qualityJudge,
  RULE_NAMES,
} from '../../lib/text/quality/rules.js';
import { QUALITY_REASONS, qualityCuts } from './quality-cuts.js';
import { withFields } from './shard-fields.js';

function thresholdOf(rule: string): z.ZodType<number | 'off'> {
  const error = `expected ${isShare(rule) ? 'a share from 0 to 1' : 'a number'}, or "off"`;
  const number = z.number().min(0);
  return z.union([isShare(rule) ? number.max(1) : number, z.literal('off')], { error });
}

const params = z.strictObject({
  language: choice(...QUALITY_LANGUAGES)
    .optional()
    .describe('Whose rules to apply. By default that of the language filter above this stage, or else below it.'),
  thresholds: z
    .preprocess(
      (value) =>
        value === 'off' || value === false ? Object.fromEntries(RULE_NAMES.map((name) => [name, 'off'])) : value,
      z.strictObject(Object.fromEntries(RULE_NAMES.map((name) => [name, thresholdOf(name).optional()]))),
    )
    .default({})
    .describe('Other thresholds, by the name of the rule: a number, or `off`. `off` alone turns every rule off.'),
  annotate: z
    .boolean()
    .optional()
    .describe("Whether to add a column with each rule's measure, such as `quality_few_words`."),
});

type Params = z.infer<typeof params>;

const MEASURES = RULE_NAMES.map((rule) => new Field(`quality_${rule.replaceAll('-', '_')}`, new Float64(), true));

function languageOf(filters: readonly Declaration[]): QualityLanguage {
  const known = QUALITY_LANGUAGES.join(' or ');
  if (filters.length === 0)
    throw new UsageError(`needs "language" (${known}), since no language filter lies above or below it`);
  const kept = [...new Set(filters.flatMap(({ value }) => value as string[]).map(usualCode))];
  const language = QUALITY_LANGUAGES.find((code) => code === kept[0]);
  if (language && kept.length === 1) return language;
  const source = `${kept.join(', ')}, from ${filters.map(({ stage }) => `"${stage}"`).join(' and ')}`;
  throw new UsageError(
    kept.length > 1
      ? `judges one language, but would take ${source}. Give each language its own filter and its own quality-filter`
      : `has no rules for its language, ${source}. Remove it, or borrow the rules of ${known} with "language" and ` +
          'adapt the "thresholds", turning "few-stop-words" off',
  );
}

function map(batch: RecordBatch, task: Task<Params>): RecordBatch {
  const { language, thresholds, annotate } = task.params;
  const measures: number[][] = [];
  const judge = qualityJudge(
    language as QualityLanguage,
    thresholds,
    annotate ? (row) => measures.push(row) : undefined,
  );
  const texts = textColumn(batch, 'text');
  const kept = filterDocuments(batch, task, (row) => judge(rowOf(texts, row)));
  // A share of nothing, such as the mean length of no words, is null.
  const columnOf = (rule: number): unknown[] => measures.map((row) => (Number.isFinite(row[rule]) ? row[rule] : null));
  return annotate ? MEASURES.reduce((rows, field, rule) => addColumn(rows, task, field, columnOf(rule)), kept) : kept;
}

export default defineStage<Params>({
  name: 'quality-filter',
  version: 2,
  corrections: { 2: 'it took any text for French, and a line of white space for a repeated one' },
  formerDefaults: { language: 'fr' },
  summary: 'Drops documents that break the repetition and quality rules of Gopher and FineWeb.',
  params,
  input: 'documents',
  output: 'documents',
  keepsRows: true,
  infer: ({ language }, nearest) => ({ language: language ?? languageOf(nearest('language')) }),
  columns: ({ annotate }, input) => withFields(input, annotate ? MEASURES : []),
  phases: { map },
  reasons: QUALITY_REASONS,
  async cuts(sample, task) {
    map(sample, task);
    const { language, thresholds } = task.params;
    return qualityCuts(sample, language as QualityLanguage, thresholds);
  },
});
