import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, sources } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import { allEnded, sum } from '../../lib/algorithms/collections.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { readBio } from '../../lib/formats/datasets/bio.js';
import { readSpans } from '../../lib/formats/datasets/character-spans.js';
import { readConllu } from '../../lib/formats/datasets/conllu.js';
import { DatasetFile } from '../../lib/formats/datasets/dataset-file.js';
import { NLI_CLASSES } from '../../lib/formats/datasets/pair-labels.js';
import { readPairs } from '../../lib/formats/datasets/pairs.js';
import { type ClassNames, type Sentence, SPLITS, type Split } from '../../lib/formats/datasets/sentence.js';
import { SentenceBuilder } from '../../lib/formats/datasets/sentence-builder.js';
import { sharedSentences } from '../../lib/formats/datasets/shared-sentences.js';
import { OFFSET_UNITS } from '../../lib/formats/datasets/span-offsets.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { datasetStatistics } from '../../lib/metrics/dataset-statistics.js';
import { OUTSIDE } from '../../lib/metrics/spans.js';
import { entitySentences, sentencePairs, treebankSentences } from '../../schemas/evaluation.js';
import { recordFileOf } from '../sources/documents.js';

const prefix = z.union([z.string(), z.int().transform(String)]);
const prefixes = z.union([prefix.transform((one) => [one]), z.array(prefix).min(1)]).optional();

const params = z
  .strictObject({
    format: choice('conllu', 'bio', 'spans', 'nli')
      .default('conllu')
      .describe('A treebank, entities as tag columns, entities by character offset, or pairs of sentences.'),
    train: sources().optional().describe('The files to learn from.'),
    dev: sources().optional().describe('The files that choose the best epoch and settings.'),
    test: sources().optional().describe('The files that are only scored.'),
    files: sources().optional().describe('Files that hold several splits, which `split` tells apart.'),
    split: z
      .strictObject({ train: prefixes, dev: prefixes, test: prefixes })
      .optional()
      .describe('How the ids in each split of `files` begin, such as `{ train: 2016, dev: 2017, test: 2018 }`.'),
    limit: z.int().min(1).optional().describe('Keeps only so many sentences of each split in each file: the first.'),
    'word-column': z.int().min(1).optional().describe('For `bio`: the column of the words, if it is not found.'),
    'tag-column': z.int().min(1).optional().describe('For `bio`: the column of the tags, if it is not found.'),
    offsets: choice(...OFFSET_UNITS)
      .optional()
      .describe('For `spans`: what offsets count, if not code points.'),
    labels: z
      .array(z.union([z.string().min(1), z.int().transform(String)]))
      .default(NLI_CLASSES)
      .describe('The classes of `nli`, or the tags of `bio`, that the numbers from 0 stand for.'),
    language: z.string().optional().describe('For `nli`: keeps one language of a file with a `language` column.'),
    'expected-words': z
      .int()
      .min(1)
      .optional()
      .describe('About how many words it has. `plan` goes by this while its files are remote or not given.'),
  })
  .refine(({ train, dev, test, files }) => train ?? dev ?? test ?? files, 'give "train", "dev", "test" or "files"')
  .refine(({ files, split }) => !files === !split, '"files" and "split" go together')
  .refine(({ split = {} }) => {
    const starts = SPLITS.flatMap((name) => [...new Set(split[name])]);
    return new Set(starts).size === starts.length;
  }, 'two splits have the same prefix in "split"');

type Reading = Omit<z.infer<typeof params>, Split | 'files' | 'expected-words'> & {
  readonly split: Partial<Record<Split, string[]>>;
};

const FORMATS = {
  conllu: { schema: treebankSentences, read: readConllu },
  bio: { schema: entitySentences, read: readBio },
  spans: { schema: entitySentences, read: readSpans },
  nli: { schema: sentencePairs, read: readPairs },
};

/** What a file gave. */
type Summary = {
  readonly splits: Split[];
  readonly trainsOnEntities: boolean;
  readonly classes: Partial<Record<Split, string[]>>;
  readonly dropped: string[];
};

/** What treebanks write in place of a word that their licence withholds. */
const WITHHELD = '_';

/** The split with the longest prefix of an id. */
function splitOf(id: string, prefixes: Reading['split']): Split | undefined {
  let best: { name?: Split; length: number } = { length: -1 };
  for (const name of SPLITS) {
    for (const prefix of prefixes[name] ?? []) {
      if (prefix.length > best.length && id.startsWith(prefix)) best = { name, length: prefix.length };
    }
  }
  return best.name;
}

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
  const { format, split: prefixes, labels, limit = Number.POSITIVE_INFINITY } = task.params;
  const { schema, read: readSentences } = FORMATS[format];
  const dropped = new Set<string>();
  const drop = (reason: string): void => {
    dropped.add(reason);
    task.drop(reason);
  };
  const count = (group: string, name: string): void => task.count(group, name);
  const file = new DatasetFile(source.location, recordFileOf(source, task), { drop, count });
  const named: ClassNames = { labels: labels.join() === NLI_CLASSES.join() ? undefined : labels };
  const splits = SPLITS.map((name) => ({
    name,
    shard: new SentenceBuilder(schema),
    seen: 0,
    classes: new Set<string>(),
  }));
  let trainsOnEntities = false;
  for await (const sentence of withWords(readSentences(file, { ...task.params, ...named }), file)) {
    const name = splitOf(sentence.id ?? '', prefixes);
    const split = splits.find((one) => one.name === name);
    if (!split || ++split.seen > limit) {
      drop(split ? 'limit' : 'no-split');
      continue;
    }
    if (sentence.label) split.classes.add(sentence.label);
    trainsOnEntities ||= name === 'train' && (sentence.entities ?? []).some((tag) => tag !== OUTSIDE);
    split.shard.add({ ...sentence, id: sentence.id || `${split.name}-${split.seen}`, split: split.name });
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
  task.summarise({ splits: filled.map(({ name }) => name), trainsOnEntities, classes, dropped: [...dropped] });
}

function countShared(batches: Iterable<RecordBatch>, task: Task): void {
  for (const { split, other, shared, total } of sharedSentences(batches)) {
    if (shared > 0) task.count('shared sentences', `${split} also in ${other}`, shared);
    if (shared > total / 2) {
      task.warn(`${shared} of the ${total} ${split} sentences are also in ${other}, so scores on them are too high`);
    }
  }
}

function checkFilesDiffer(given: Partial<z.infer<typeof params>>): void {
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

/** Refuses splits from which a model could learn nothing, or on which it could only be wrong. */
function checkLabels(summaries: readonly Summary[], { format, train = [], files = [] }: z.infer<typeof params>): void {
  if (!summaries.some(({ splits }) => splits.includes('train'))) return;
  const [{ location }] = [...train, ...files];
  if (format === 'bio' && !summaries.some(({ trainsOnEntities }) => trainsOnEntities)) {
    throw new DataError(`${location}: the train split has no entity: every tag is O. Check "tag-column" and "limit"`);
  }
  const classesOf = (split: Split): string[] => [...new Set(summaries.flatMap(({ classes }) => classes[split] ?? []))];
  const learnt = classesOf('train');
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
  summary: 'Reads labelled sentences: a treebank, named entities, or pairs for inference.',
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
    const { train, dev, test, files, split = {}, 'expected-words': _, ...options } = flow.params;
    const parts = [
      { sources: train, split: { train: [''] } },
      { sources: dev, split: { dev: [''] } },
      { sources: test, split: { test: [''] } },
      { sources: files, split },
    ].map(async ({ sources = [], split }: { sources?: Source[]; split: Reading['split'] }) => {
      const outputs = await flow.source<Reading, Summary>(read, sources, { ...options, split });
      const empty = SPLITS.find(
        (name) => split[name] && !outputs.summaries.some(({ splits }) => splits.includes(name)),
      );
      if (!empty || sources.length === 0) return outputs;
      const dropped = [...new Set(outputs.summaries.flatMap(({ dropped }) => dropped))];
      const why = dropped.length > 0 ? `: all were dropped, for ${dropped.join(' or ')}` : '';
      const whose = sources === files ? ` whose id begins with ${split[empty]?.join(' or ')}` : why;
      throw new DataError(`${sources[0].location}: the ${empty} split has no sentence${whose}`);
    });
    const outputs = await allEnded(parts);
    const shards = outputs.flatMap(({ shards }) => shards);
    const summaries = outputs.flatMap(({ summaries }) => summaries);
    checkLabels(summaries, flow.params);
    if (new Set(summaries.flatMap(({ splits }) => splits)).size > 1) await flow.gather(countShared, shards, {});
    return { shards };
  },
});
