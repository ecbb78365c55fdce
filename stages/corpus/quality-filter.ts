import { Field, Float64, type RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { file } from '../../engine/pipeline/params.js';
import { type Declaration, defineStage, type Task } from '../../engine/pipeline/stage.js';
import { addColumn } from '../../engine/task/columns.js';
import { filterDocuments } from '../../engine/task/filter.js';
import { rowOf, textColumn } from '../../lib/arrow/columns.js';
import { UsageError } from '../../lib/messages/errors.js';
import { qualityJudge } from '../../lib/text/quality/judge.js';
import { isShare, RULE_NAMES } from '../../lib/text/quality/rules.js';
import { type QualitySettings, withThresholds } from '../../lib/text/quality/settings.js';
import {
  configFor,
  isPinnedConfig,
  languageOfConfig,
  nameWithSettings,
  nearestNames,
  settingsOf,
} from './quality-config.js';
import { QUALITY_REASONS, qualityCuts } from './quality-cuts.js';
import { withFields } from './shard-fields.js';

function thresholdOf(rule: string): z.ZodType<number | 'off'> {
  const error = `expected ${isShare(rule) ? 'a share from 0 to 1' : 'a number'}, or "off"`;
  const number = z.number().min(0);
  return z.union([isShare(rule) ? number.max(1) : number, z.literal('off')], { error });
}

const params = z.strictObject({
  language: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe(
      'Whose rules to apply: English, or any language of FineWeb-2, such as `de` or `deu_Latn`. By default that of ' +
        'the language filter above this stage, or else below it.',
    ),
  config: file()
    .optional()
    .describe("A file of thresholds and stop words in FineWeb-2's form. By default FineWeb-2's own for the language."),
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

/** The distinct languages that some filters keep. */
function keptBy(filters: readonly Declaration[]): string[] {
  const kept = filters.flatMap(({ value }) => value as string[]);
  return [...new Set(kept.map((language) => nameWithSettings(language) ?? language))];
}

function infer({ language, config }: Params, nearest: (fact: string) => Declaration[]): Partial<Params> {
  const filters = language ? [] : nearest('language');
  const kept = language ? [language] : keptBy(filters);
  const name = kept.length === 1 && kept[0] !== 'all' ? nameWithSettings(kept[0]) : undefined;
  // With a file of settings, the language only decides how words are found.
  if (config) return { language: languageOfConfig(config, language) ?? name };
  if (name) return { language: name, ...configFor(name) };

  if (kept.length === 0)
    throw new UsageError('needs "language" or "config", since no language filter lies above or below it');
  const source = kept.join(', ') + (language ? '' : `, from ${filters.map(({ stage }) => `"${stage}"`).join(' and ')}`);
  throw new UsageError(
    kept.length > 1 || kept[0] === 'all'
      ? `judges one language, but would take ${source}. Give each language its own filter and its own quality-filter`
      : `has no rules for its language, ${source}. ${nearestNames(kept[0])}. For another, write a "config"`,
  );
}

async function settingsFor({ language, config, thresholds = {} }: Partial<Params>): Promise<QualitySettings> {
  const settings = withThresholds(await settingsOf(language, config), thresholds);
  const [least, listed] = [settings.thresholds['few-stop-words'], new Set(settings.stopWords).size];
  if (config && typeof least === 'number' && listed < least)
    throw new UsageError(
      `${config.name}: a document needs ${least} distinct stop words, but "stopwords" has ${listed}, so none would ` +
        'be kept. List more, or give "thresholds: { few-stop-words: off }"',
    );
  return settings;
}

async function map(batch: RecordBatch, task: Task<Params>): Promise<RecordBatch> {
  const { language, annotate } = task.params;
  const measures: number[][] = [];
  const judge = qualityJudge(
    language,
    await settingsFor(task.params),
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
  version: 3,
  corrections: {
    2: 'it took any text for French, and a line of white space for a repeated one',
    3: 'with rules on, "annotate" gave wrong measures of n-grams',
  },
  formerDefaults: { language: 'fr' },
  summary: 'Drops documents that break the repetition and quality rules of Gopher and FineWeb.',
  params,
  input: 'documents',
  output: 'documents',
  keepsRows: true,
  infer,
  isFixed: isPinnedConfig,
  async check(given) {
    // A file that is still to be downloaded is checked by the first task.
    if (given.config) await settingsFor(given);
  },
  columns: ({ annotate }, input) => withFields(input, annotate ? MEASURES : []),
  phases: { map },
  reasons: QUALITY_REASONS,
  async cuts(sample, task) {
    await map(sample, task);
    return qualityCuts(sample, task.params.language, await settingsFor(task.params));
  },
});
