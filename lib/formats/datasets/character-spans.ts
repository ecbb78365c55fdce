import { z } from 'zod';
import { OUTSIDE, type Span } from '../../metrics/spans.js';
import type { DatasetFile } from './dataset-file.js';
import type { Sentence } from './sentence.js';
import { findWords } from './words.js';

/**
 * Documents as JSON Lines, with entities by code-point offset, as in WiNER. Only the outermost entities are kept.
 * The text is cut into sentences, never inside an entity, and into words, always at an entity's edges.
 */

const offset = z.int().min(0);
const type = z.string().trim().min(1);
const quoting = z.object({ start: offset, end: offset, text: z.string().optional() });
const entity = z.union(
  [
    quoting.extend({ type }),
    quoting.extend({ label: type }).transform((span) => ({ ...span, type: span.label })),
    z.tuple([offset, offset, type]).transform(([start, end, type]) => ({ start, end, type })),
  ],
  { error: 'expected a start, an end and a type' },
);
const document = z.object({
  id: z.union([z.string(), z.number().transform(String)]).optional(),
  text: z.string(),
  entities: z.array(entity),
});
type Document = z.infer<typeof document>;

const SENTENCE_END = /^(?:[.!?…]|\.\.+)$/;
const SENTENCE_START = /^[\p{Lu}«“]/u;
const ABBREVIATION = /^(?:\p{Lu}|MM|Mme|Dr|St|cf)$/u;

/** In order, with the offsets of a JavaScript string. */
function outermost({ text, entities }: Document, file: DatasetFile, line: number): Span[] {
  const offsets = [0];
  for (const character of text) offsets.push(offsets[offsets.length - 1] + character.length);
  const kept: Span[] = [];
  let misplaced = 0;
  const byType = (a: Span, b: Span): number => Number(a.type.toUpperCase() > b.type.toUpperCase()) - 0.5;
  for (const given of entities.toSorted((a, b) => a.start - b.start || b.end - a.end || byType(a, b))) {
    if (given.start >= given.end || given.end >= offsets.length) {
      const length = offsets.length - 1;
      file.fail(line, `the entity from ${given.start} to ${given.end} is not within the text's ${length} characters`);
    }
    const [start, end] = [offsets[given.start], offsets[given.end]];
    const quoted = 'text' in given ? given.text : undefined;
    if (quoted !== undefined && quoted.normalize('NFKC') !== text.slice(start, end).normalize('NFKC')) {
      // One is a slip in the labels. More mean that the offsets count something else, or another text.
      if (++misplaced > 1) file.fail(line, `"${quoted}" is not at ${given.start}: offsets must count code points`);
      file.counts.count('entities left out', 'offsets do not match the text');
    } else if (start < (kept.at(-1)?.end ?? 0)) {
      file.counts.count('entities left out', 'inside another');
    } else {
      kept.push({ type: given.type.toUpperCase().replace(/\s+/g, '_'), start, end });
    }
  }
  return kept;
}

interface TaggedWord {
  readonly word: string;
  readonly start: number;
  readonly tag: string;
}

function taggedWords(text: string, entities: readonly Span[]): TaggedWord[] {
  const stretch = (from: number, to: number, type?: string): TaggedWord[] =>
    findWords(text.slice(from, to)).map(({ word, start }, index) => {
      return { word, start: from + start, tag: type ? `${index === 0 ? 'B' : 'I'}-${type}` : OUTSIDE };
    });
  return [
    ...entities.flatMap(({ start, end, type }, index) => [
      ...stretch(entities[index - 1]?.end ?? 0, start),
      ...stretch(start, end, type),
    ]),
    ...stretch(entities.at(-1)?.end ?? 0, text.length),
  ];
}

function opensSentence(text: string, words: readonly TaggedWord[], index: number): boolean {
  if (index === 0) return true;
  const [before, { word, start, tag }] = [words[index - 1], words[index]];
  const gap = text.slice(before.start + before.word.length, start);
  if (tag.startsWith('I') || gap === '') return false;
  if (gap.includes('\n')) return true;
  return SENTENCE_END.test(before.word) && SENTENCE_START.test(word) && !ABBREVIATION.test(words[index - 2]?.word);
}

export async function* readSpans(file: DatasetFile): AsyncGenerator<Sentence> {
  for await (const { line, object } of file.objects()) {
    const fields = Object.fromEntries(Object.entries(object).map(([key, value]) => [key.toLowerCase(), value]));
    const { data, error } = document.safeParse({ entities: fields.spans ?? fields.label, ...fields });
    if (error) return file.fail(line, `${error.issues[0].path.join('.')}: ${error.issues[0].message}`);
    const words = taggedWords(data.text, outermost(data, file, line));
    if (words.length === 0) file.counts.drop('empty');
    const starts = [...words.keys()].filter((index) => opensSentence(data.text, words, index));
    for (const [number, start] of starts.entries()) {
      const sentence = words.slice(start, starts[number + 1]);
      file.checkLength(line, sentence.length);
      const id = data.id && `${data.id}#${number + 1}`;
      yield { id, words: sentence.map(({ word }) => word), entities: sentence.map(({ tag }) => tag) };
    }
  }
}
