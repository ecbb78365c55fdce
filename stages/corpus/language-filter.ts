import { Field, Float64, type RecordBatch, Utf8 } from 'apache-arrow';
import { z } from 'zod';
import type { Cut } from '../../engine/pipeline/cuts.js';
import { choice, file } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { addColumn } from '../../engine/task/columns.js';
import { filterDocuments, filterLines } from '../../engine/task/filter.js';
import type { FileRef } from '../../engine/task/values.js';
import { rowOf, textColumn } from '../../lib/arrow/columns.js';
import { readFastText, readFastTextLabels } from '../../lib/formats/fasttext.js';
import { UsageError } from '../../lib/messages/errors.js';
import { suggest } from '../../lib/messages/suggest.js';
import { BUILT_IN_LANGUAGES, builtInDetector } from '../../lib/text/language/built-in.js';
import { labelsFor, usualCode } from '../../lib/text/language/codes.js';
import type { Detection, Detector } from '../../lib/text/language/detector.js';
import { FastTextDetector } from '../../lib/text/language/fasttext.js';
import { hasCharacters, hasLetters, withoutLineFeeds } from '../../lib/text/language/spans.js';
import { LanguageVotes } from '../../lib/text/language/votes.js';
import { isBlank } from '../../lib/text/lines.js';
import { languageCuts, remembering } from './language-cuts.js';
import { withFields } from './shard-fields.js';

/** OSCAR's settings by line, and CCNet's threshold by document. */
const DEFAULTS = { line: { threshold: 0.8 }, document: { 'min-chars': 0, threshold: 0.5 } };
const LEAST_LETTERS = 100;
const LINE_REASONS = ['short', 'language', 'uncertain'] as const;
type LineReason = (typeof LINE_REASONS)[number];

const ANNOTATIONS = [new Field('language', new Utf8(), true), new Field('language_score', new Float64(), true)];

function isAll(languages: readonly string[]): boolean {
  return languages.includes('all');
}

const code = z.string().trim().toLowerCase().min(1);

const params = z
  .strictObject({
    language: z
      .union([code, z.array(code).min(1)], { error: 'expected a language code such as fr, or a list of them' })
      .transform((codes) => [...new Set([codes].flat().flatMap((text) => text.split(/\s*,\s*/)))].sort())
      .prefault('fr')
      .describe(
        'The language to keep, or a list of them, as the detector names them; or `all`, which implies `annotate`.',
      ),
    level: choice('line', 'document')
      .optional()
      .describe('Judge each line, like OSCAR, or whole documents. Default: by line, but by document for `all`.'),
    'min-chars': z
      .int()
      .min(0)
      .optional()
      .describe('Shorter texts are removed. Default: 0 by document; by line 100, or fewer in scripts such as Chinese.'),
    threshold: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe('The probability that a wanted language needs: 0.8 by line, 0.5 by document.'),
    model: file().optional().describe('A fastText classifier, .bin or .ftz. Without one, a built-in detector is used.'),
    annotate: z.boolean().optional().describe('Whether to add the columns `language` and `language_score`.'),
  })
  .refine(({ language, level }) => !isAll(language) || level !== 'line', {
    path: ['level'],
    error: '"language: all" judges whole documents, so leave it out',
  })
  .overwrite(({ annotate, ...given }) => {
    const level = given.level ?? (isAll(given.language) ? 'document' : 'line');
    return { ...DEFAULTS[level], ...given, level, ...((annotate || isAll(given.language)) && { annotate: true }) };
  });

type Params = z.infer<typeof params>;

const detectors = new Map<string | undefined, Detector>();

function detectorOf(model?: FileRef): Detector {
  const detector =
    detectors.get(model?.sha256) ??
    (model ? new FastTextDetector(readFastText(model.path, model.name)) : builtInDetector());
  detectors.set(model?.sha256, detector);
  return detector;
}

function adviceOn(language: string, labels: readonly string[], model?: FileRef): string {
  const same = labelsFor(language, labels);
  if (!model && usualCode(language) === 'ku')
    return 'Of Kurdish it knows Sorani, "ckb". Kurmanji needs a fastText `model`.';
  if (same.length > 0) return `Did you mean ${same.map((label) => `"${label}"`).join(' or ')}?`;
  return model ? suggest(language, labels) : `It knows ${labels.join(', ')}. For more, give a fastText \`model\`.`;
}

function findLabels(languages: readonly string[], labels: readonly string[], model?: FileRef): number[] {
  if (isAll(languages)) return [...labels.keys()];
  return languages.map((language) => {
    const label = labels.findIndex((known) => known.toLowerCase() === language);
    if (label >= 0) return label;
    const detector = model?.name ?? 'the built-in detector';
    throw new UsageError(`${detector} does not know the language "${language}". ${adviceOn(language, labels, model)}`);
  });
}

/** CCNet gives fastText the lines joined with nothing between them. */
function detectDocument(detector: Detector, bytes: Uint8Array, model?: FileRef): Detection {
  const text = model ? withoutLineFeeds(bytes) : bytes;
  return detector.detect(text, 0, text.length);
}

/** CCNet rounds a document's score before comparing it. */
function rounded(probability: number): number {
  return Number(probability.toFixed(2));
}

function filter(batch: RecordBatch, task: Task<Params>, detector: Detector): RecordBatch {
  const { language, level, model, threshold = 0, 'min-chars': minChars } = task.params;
  const wanted = findLabels(language, detector.labels, model);

  function isShort(bytes: Uint8Array, start: number, end: number): boolean {
    const hasEnough = minChars === undefined ? hasLetters : hasCharacters;
    return !hasEnough(bytes, start, end, minChars ?? LEAST_LETTERS) || isBlank(bytes, start, end);
  }

  /** Under a low threshold, a wanted language may pass although another is likelier. */
  function runnerUpPasses(): boolean {
    return wanted.some((label) => detector.probabilityOf(label) > threshold);
  }

  const votes = new LanguageVotes();
  const kept = level === 'line' ? byLine() : byDocument();
  if (!task.params.annotate) return kept;
  const winners = votes.winners();
  const named = addColumn(
    kept,
    task,
    ANNOTATIONS[0],
    winners.map(({ label }) => detector.labels[label]),
  );
  return addColumn(
    named,
    task,
    ANNOTATIONS[1],
    winners.map(({ probability }) => probability),
  );

  function byLine(): RecordBatch {
    // A document that loses every line goes for the reason that took the most of its text.
    const lost = { row: -1, short: 0, language: 0, uncertain: 0 };
    const mainReason = (): string => LINE_REASONS.reduce((most, reason) => (lost[reason] > lost[most] ? reason : most));
    function judge(bytes: Uint8Array, start: number, end: number, row: number): LineReason | undefined {
      if (isShort(bytes, start, end)) return 'short';
      const top = detector.detect(bytes, start, end);
      const isWanted = wanted.includes(top.label);
      if (!(isWanted ? top.probability > threshold : runnerUpPasses())) return isWanted ? 'uncertain' : 'language';
      if (task.params.annotate) votes.add(row, top, end - start);
      return undefined;
    }
    return filterLines(batch, task, mainReason, (bytes, start, end, row) => {
      if (row !== lost.row) Object.assign(lost, { row, short: 0, language: 0, uncertain: 0 });
      const reason = judge(bytes, start, end, row);
      if (reason) lost[reason] += end - start;
      return reason;
    });
  }

  function byDocument(): RecordBatch {
    const texts = textColumn(batch, 'text');
    return filterDocuments(batch, task, (row) => {
      const bytes = rowOf(texts, row);
      if (isBlank(bytes, 0, bytes.length)) return 'empty';
      if (isShort(bytes, 0, bytes.length)) return 'short';
      const top = detectDocument(detector, bytes, model);
      const isWanted = wanted.includes(top.label);
      if (!(isWanted ? rounded(top.probability) >= threshold : runnerUpPasses()))
        return isWanted ? 'uncertain' : 'language';
      if (task.params.annotate) votes.add(row, top, bytes.length);
      return undefined;
    });
  }
}

function map(batch: RecordBatch, task: Task<Params>): RecordBatch {
  return filter(batch, task, detectorOf(task.params.model));
}

async function cuts(sample: RecordBatch, task: Task<Params>): Promise<Cut[]> {
  const { language, level = 'line', model, threshold = 0, 'min-chars': minChars } = task.params;
  const loaded = detectorOf(model);
  const wanted = findLabels(language, loaded.labels, model);
  const detector = remembering(loaded, wanted);
  filter(sample, task, detector);
  return languageCuts(sample, {
    ...{ level, threshold, languages: language },
    least: minChars ?? LEAST_LETTERS,
    countsLetters: minChars === undefined,
    judge(text) {
      const top = level === 'line' ? detector.detect(text, 0, text.length) : detectDocument(detector, text, model);
      const isWanted = wanted.includes(top.label);
      if (isWanted && level === 'document')
        return { score: rounded(top.probability), passes: rounded(top.probability) >= threshold, canPass: true };
      const score = isWanted ? top.probability : Math.max(...wanted.map((label) => detector.probabilityOf(label)));
      return { score, passes: score > threshold, canPass: score > 0 };
    },
  });
}

export function checkLanguages(given: Partial<Params>): void {
  const { language = [], model } = given;
  // A model that is still to be downloaded is checked by the first task.
  if ('model' in given && !model) return;
  findLabels(language, model ? readFastTextLabels(model.path, model.name) : BUILT_IN_LANGUAGES, model);
}

export default defineStage<Params>({
  name: 'language-filter',
  version: 3,
  corrections: {
    2: 'it dropped plain text in some languages, took their neighbours, and read only the top label',
    3: 'it gave the reason "language" for a document that was only short or uncertain',
  },
  formerDefaults: { 'min-chars': 100 },
  summary: 'Keeps the lines or documents that are in the given languages.',
  params,
  input: 'documents',
  output: 'documents',
  keepsRows: true,
  phases: { map },
  cuts,
  reasons: {
    short: 'under min-chars, in whatever language',
    language: 'another language is likelier',
    uncertain: 'a wanted language is the likeliest, but under the threshold',
    empty: 'nothing but white space',
  },
  check: checkLanguages,
  declares: ({ language }) => ({ language }),
  columns: ({ annotate }, input) => withFields(input, annotate ? ANNOTATIONS : []),
});
