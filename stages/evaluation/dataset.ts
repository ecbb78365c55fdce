import type { RecordBatch } from 'apache-arrow';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import { allEnded, memoised, sum } from '../../lib/algorithms/collections.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { readBio } from '../../lib/formats/datasets/bio.js';
import { readSpans } from '../../lib/formats/datasets/character-spans.js';
import { type ClassCensus, checkClasses } from '../../lib/formats/datasets/class-census.js';
import { readConllu } from '../../lib/formats/datasets/conllu.js';
import { DatasetFile } from '../../lib/formats/datasets/dataset-file.js';
import { readLabelledTexts } from '../../lib/formats/datasets/labelled-texts.js';
import { NLI_CLASSES } from '../../lib/formats/datasets/pair-labels.js';
import { readPairs } from '../../lib/formats/datasets/pairs.js';
import { type ClassNames, type Sentence, SPLITS, type Split } from '../../lib/formats/datasets/sentence.js';
import { SentenceBuilder } from '../../lib/formats/datasets/sentence-builder.js';
import { sharedSentences } from '../../lib/formats/datasets/shared-sentences.js';
import { type Prefixes, splitByPrefix, splitByShare } from '../../lib/formats/datasets/splits.js';
import { quoted } from '../../lib/formats/datasets/text-labels.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { datasetStatistics } from '../../lib/metrics/dataset-statistics.js';
import { OUTSIDE } from '../../lib/metrics/spans.js';
import { entitySentences, labelledTexts, sentencePairs, treebankSentences } from '../../schemas/evaluation.js';
import { SourceFile } from '../sources/source-file.js';
import { type DatasetParams, params } from './dataset-params.js';

type Reading = Omit<DatasetParams, Split | 'files' | 'expected-words'> & {
  readonly split: Prefixes;
};

/** How the sentences of some files find their split. */
type Dealing = Pick<Reading, 'split' | 'shares' | 'seed'>;

const FORMATS = {
  conllu: { schema: treebankSentences, read: readConllu },
  bio: { schema: entitySentences, read: readBio },
  spans: { schema: entitySentences, read: readSpans },
  nli: { schema: sentencePairs, read: readPairs },
  labels: { schema: labelledTexts, read: readLabelledTexts },
};

/** What a file gave. */
type Summary = {
  readonly splits: Split[];
  readonly trainsOnEntities: boolean;
  readonly classes: Partial<Record<Split, string[]>>;
  readonly dropped: string[];
  /** Only for labelled texts. */
  readonly census?: ClassCensus;
  readonly classNames?: readonly string[];
};

/** What treebanks write in place of a word that their licence withholds. */
const WITHHELD = '_';

/** Drops the sentences whose words are withheld, and refuses a file that is mostly so. */
async function* withWords(sentences: AsyncIterable<Sentence>, file: DatasetFile): AsyncGenerator<Sentence> {
  let [total, withheld] = [0, 0];
  for await (const sentence of sentences) {
    const missing = sum(sentence.words, (word) => Number(word === WITHHELD));
    total += sentence.words.length;
    withheld += missing;
    if (missing > 1 && missing > sentence.words.length / 2) file.counts.drop('words-withheld');
    else yield sentence;
  }
  if (withheld <= total / 2) return;
  const way = "Merge in the words from your own copy of the corpus, as the treebank's README says";
  file.refuse(`${withheld} of ${total} words are "${WITHHELD}", so the text was withheld. ${way}`);
}

async function read(source: Source, task: Task<Reading>): Promise<void> {
  const { format, split: prefixes, shares, seed = 1, labels, limit = Number.POSITIVE_INFINITY } = task.params;
  const { schema, read: readSentences } = FORMATS[format];
  const dropped = new Set<string>();
  const drop = (reason: string): void => {
    dropped.add(reason);
    task.drop(reason);
  };
  const count = (group: string, name: string): void => task.count(group, name);
  const file = new DatasetFile(source.location, SourceFile.of(source, task), { drop, count });
  const areTexts = format === 'labels';
  const named: ClassNames = { labels: !areTexts && labels?.join() === NLI_CLASSES.join() ? undefined : labels };
  const splits = SPLITS.map((name) => ({
    name,
    shard: new SentenceBuilder(schema),
    seen: 0,
    classes: new Set<string>(),
  }));
  let trainsOnEntities = false;
  let classNames: readonly string[] | undefined = areTexts ? labels : undefined;
  const census = new Map<string, ClassCensus[number]>();
  const sentences = readSentences(file, { ...task.params, ...named });
  for await (const sentence of areTexts ? sentences : withWords(sentences, file)) {
    const { id = '', label, place } = sentence;
    classNames ??= sentence.classNames;
    if (label && place) memoised(census, label, () => ({ name: label, place, rows: 0 })).rows++;
    const name = shares ? splitByShare(sentence, shares, seed) : splitByPrefix(id, prefixes);
    const split = splits.find((one) => one.name === name);
    if (!split || ++split.seen > limit) {
      drop(split ? 'limit' : 'no-split');
      continue;
    }
    if (label) split.classes.add(label);
    if (label && areTexts) count('classes', label);
    if (shares) count('splits', split.name);
    trainsOnEntities ||= name === 'train' && (sentence.entities ?? []).some((tag) => tag !== OUTSIDE);
    split.shard.add({ ...sentence, id: id || `${split.name}-${split.seen}`, split: split.name });
    if (split.shard.bytes < SHARD_BYTES) continue;
    await task.emit(split.shard.toBatch());
    split.shard = new SentenceBuilder(schema);
  }
  const filled = splits.filter(({ seen }) => seen > 0);
  if (filled.length === 0 && dropped.size === 0 && source.size !== 0) {
    file.refuse(`it holds no sentence in the format ${format}. Check "format", or leave the file out`);
  }
  for (const { shard } of filled) if (shard.bytes > 0) await task.emit(shard.toBatch());
  const classes = Object.fromEntries(filled.map(({ name, classes }) => [name, [...classes]]));
  task.summarise({
    splits: filled.map(({ name }) => name),
    trainsOnEntities,
    classes,
    dropped: [...dropped],
    census: areTexts ? [...census.values()] : undefined,
    classNames,
  });
}

function countShared(batches: Iterable<RecordBatch>, task: Task): void {
  for (const { split, other, shared, total } of sharedSentences(batches)) {
    if (shared > 0) task.count('shared sentences', `${split} also in ${other}`, shared);
    if (shared > total / 2) {
      task.warn(`${shared} of the ${total} ${split} sentences are also in ${other}, so scores on them are too high`);
    }
  }
}

function checkFilesDiffer(given: Partial<DatasetParams>): void {
  const seen = new Map<string, { part: string; location: string }>();
  for (const part of [...SPLITS, 'files'] as const) {
    for (const { identity, location, size } of given[part] ?? []) {
      const first = seen.get(identity) ?? { part, location };
      if (size !== 0) seen.set(identity, first);
      if (first.part === part) continue;
      const fault =
        first.location === location
          ? `is in both "${first.part}" and "${part}"`
          : `in "${part}" has the same content as ${shownPath(first.location)} in "${first.part}"`;
      throw new UsageError(
        `${shownPath(location)} ${fault}. A model must not be scored on what it learnt from: give each split files of its own`,
      );
    }
  }
}

/** Refuses a split that was asked for and got nothing. `isShared` says that the files hold several. */
function checkFilled(
  summaries: readonly Summary[],
  { split, shares }: Dealing,
  location: string,
  isShared: boolean,
): void {
  const filled = summaries.flatMap(({ splits }) => splits);
  const empty = SPLITS.find((name) => (shares ?? split)[name] && !filled.includes(name));
  if (!empty) return;
  const dropped = [...new Set(summaries.flatMap(({ dropped }) => dropped))];
  let why = dropped.length > 0 ? `: all were dropped, for ${dropped.join(' or ')}` : '';
  if (isShared && !shares) why = ` whose id begins with ${split[empty]?.join(' or ')}`;
  if (shares && filled.length > 0)
    why = `: the files hold too few for a share of ${shares[empty]}. Raise it in "shares"`;
  throw new DataError(`${location}: the ${empty} split has no sentence${why}`);
}

/** Refuses splits from which a model could learn nothing, or on which it could only be wrong. */
function checkLabels(summaries: readonly Summary[], { format, train = [], files = [] }: DatasetParams): void {
  if (!summaries.some(({ splits }) => splits.includes('train'))) return;
  const [{ location }] = [...train, ...files];
  if (format === 'bio' && !summaries.some(({ trainsOnEntities }) => trainsOnEntities)) {
    throw new DataError(`${location}: the train split has no entity: every tag is O. Check "tag-column" and "limit"`);
  }
  const classesOf = (split: Split): string[] => [...new Set(summaries.flatMap(({ classes }) => classes[split] ?? []))];
  const learnt = classesOf('train');
  if (format === 'labels' && learnt.length < 2) {
    const way = 'A classifier needs two or more. Check "limit", and how the texts are split';
    throw new DataError(`${location}: the train split has only one class, ${quoted(learnt[0])}. ${way}`);
  }
  for (const split of SPLITS.slice(1)) {
    const scored = classesOf(split);
    if (learnt.length < 2 || scored.length < 2 || scored.some((name) => learnt.includes(name))) continue;
    const cause = `the train split has the classes ${learnt.join(', ')}, and ${split} has ${scored.join(', ')}`;
    throw new DataError(`${location}: ${cause}. Give them the same names, or list those in "labels"`);
  }
}

export default defineStage({
  name: 'dataset',
  version: 2,
  corrections: { 2: 'some files were cut into the wrong words, or gave the wrong column, split or class' },
  summary: 'Reads labelled sentences: a treebank, named entities, pairs for inference, or texts with a class.',
  params,
  output: 'sentences',
  phases: { read, countShared },
  check: checkFilesDiffer,
  incidental: ['expected-words'],
  forecast(params, context) {
    const batches = context.output();
    // A user's own files may be of any size, whatever a recipe expects.
    if (!batches) return { words: context.hasLocalFiles ? undefined : params['expected-words'] };
    return { words: sum(rowsOf<{ words: number }>(datasetStatistics(batches)), ({ words }) => words) };
  },
  async flow(flow) {
    const { train, dev, test, files, split = {}, shares, seed, 'expected-words': _, ...options } = flow.params;
    const parts = [
      { sources: train, split: { train: [''] } },
      { sources: dev, split: { dev: [''] } },
      { sources: test, split: { test: [''] } },
      { sources: files, split, shares, seed },
    ].map(async ({ sources = [], ...dealing }: { sources?: Source[] } & Dealing) => {
      const outputs = await flow.source<Reading, Summary>(read, sources, { ...options, ...dealing });
      if (sources.length > 0) checkFilled(outputs.summaries, dealing, sources[0].location, sources === files);
      const counted = outputs.summaries.map(({ census = [] }, at) => ({ location: sources[at].location, census }));
      return { ...outputs, counted };
    });
    const outputs = await allEnded(parts);
    const shards = outputs.flatMap(({ shards }) => shards);
    const summaries = outputs.flatMap(({ summaries }) => summaries);
    checkClasses(
      outputs.flatMap(({ counted }) => counted),
      options.labels !== undefined,
    );
    checkLabels(summaries, flow.params);
    if (new Set(summaries.flatMap(({ splits }) => splits)).size > 1) await flow.gather(countShared, shards, {});
    const classes = summaries.find(({ classNames }) => classNames)?.classNames;
    return { shards, ...(classes && { meta: { classes } }) };
  },
});
