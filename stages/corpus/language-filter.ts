import { Field, Float64, type RecordBatch, Utf8 } from 'apache-arrow';
import type { Cut } from '../../engine/pipeline/cuts.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { addColumn } from '../../engine/task/columns.js';
import { filterDocuments, filterLines } from '../../engine/task/filter.js';
import type { FileRef } from '../../engine/task/values.js';
import { lazy } from '../../lib/algorithms/collections.js';
import { rowOf, textColumn } from '../../lib/arrow/columns.js';
import { readFastTextLabels } from '../../lib/formats/fasttext.js';
import { BUILT_IN_LANGUAGES, builtInDetector } from '../../lib/text/language/built-in.js';
import type { Detection, Detector } from '../../lib/text/language/detector.js';
import { loadDetector } from '../../lib/text/language/fasttext.js';
import { hasCharacters, hasLetters, withoutLineFeeds } from '../../lib/text/language/spans.js';
import { LanguageVotes } from '../../lib/text/language/votes.js';
import { isBlank } from '../../lib/text/lines.js';
import { languageCuts, remembering } from './language-cuts.js';
import { findLabels } from './language-labels.js';
import { inferConfig, type Params, params, thresholdOf } from './language-params.js';
import { isPinnedConfig, settingsOf } from './quality-config.js';
import { withFields } from './shard-fields.js';

const LEAST_LETTERS = 100;
const LINE_REASONS = ['short', 'language', 'uncertain'] as const;
type LineReason = (typeof LINE_REASONS)[number];

const ANNOTATIONS = [new Field('language', new Utf8(), true), new Field('language_score', new Float64(), true)];

const builtIn = lazy(builtInDetector);

async function detectorOf(model?: FileRef): Promise<Detector> {
  return model ? loadDetector(model) : builtIn();
}

/** CCNet gives fastText the lines joined with nothing between them. For FineWeb-2 an LF is a space, as for our detectors. */
function detectDocument(detector: Detector, bytes: Uint8Array, { model, preset }: Params): Detection {
  const text = model && !preset ? withoutLineFeeds(bytes) : bytes;
  return detector.detect(text, 0, text.length);
}

/** CCNet rounds a document's probability before comparing it. */
function documentScore({ probability }: Detection, { preset }: Params): number {
  return preset ? probability : Number(probability.toFixed(2));
}

function filter(batch: RecordBatch, task: Task<Params>, detector: Detector, threshold: number): RecordBatch {
  const { language, level, model, preset, 'min-chars': minChars } = task.params;
  const wanted = findLabels(language, detector.labels, model);

  function isShort(bytes: Uint8Array, start: number, end: number): boolean {
    const hasEnough = minChars === undefined ? hasLetters : hasCharacters;
    return !hasEnough(bytes, start, end, minChars ?? LEAST_LETTERS) || isBlank(bytes, start, end);
  }

  /** Under a low threshold, a wanted language may pass although another is likelier. FineWeb-2 never lets it. */
  function runnerUpPasses(): boolean {
    return !preset && wanted.some((label) => detector.probabilityOf(label) > threshold);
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
      const top = detectDocument(detector, bytes, task.params);
      const isWanted = wanted.includes(top.label);
      if (!(isWanted ? documentScore(top, task.params) >= threshold : runnerUpPasses()))
        return isWanted ? 'uncertain' : 'language';
      if (task.params.annotate) votes.add(row, top, bytes.length);
      return undefined;
    });
  }
}

async function map(batch: RecordBatch, task: Task<Params>): Promise<RecordBatch> {
  return filter(batch, task, await detectorOf(task.params.model), await thresholdOf(task.params));
}

async function cuts(sample: RecordBatch, task: Task<Params>): Promise<Cut[]> {
  const { language, level = 'line', model, preset, 'min-chars': minChars } = task.params;
  const [loaded, threshold] = [await detectorOf(model), await thresholdOf(task.params)];
  const wanted = findLabels(language, loaded.labels, model);
  const detector = remembering(loaded, wanted);
  filter(sample, task, detector, threshold);
  return languageCuts(sample, {
    ...{ level, threshold, languages: language },
    least: minChars ?? LEAST_LETTERS,
    countsLetters: minChars === undefined,
    judge(text) {
      const top =
        level === 'line' ? detector.detect(text, 0, text.length) : detectDocument(detector, text, task.params);
      const isWanted = wanted.includes(top.label);
      if (isWanted && level === 'document') {
        const score = documentScore(top, task.params);
        return { score, passes: score >= threshold, canPass: true };
      }
      const score = isWanted ? top.probability : Math.max(...wanted.map((label) => detector.probabilityOf(label)));
      return { score, passes: !preset && score > threshold, canPass: !preset && score > 0 };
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
  async check(given) {
    checkLanguages(given);
    if (given.config) await settingsOf(undefined, given.config);
  },
  infer: inferConfig,
  isFixed: isPinnedConfig,
  declares: ({ language }) => ({ language }),
  columns: ({ annotate }, input) => withFields(input, annotate ? ANNOTATIONS : []),
});
