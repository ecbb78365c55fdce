import { parseConllu, writeConllu } from './conllu.js';
import { type DatasetFile, sampled } from './dataset-file.js';
import { textSentence } from './labelled-texts.js';
import type { Labels, Sentence } from './sentence.js';
import { findWords } from './words.js';

/** New sentences for a trained model, and its answers as text. */

const CONLLU_WORD = /^1(?:-\d+)?(?:\t[^\t]+){9}|^#\s*global\.columns/;

/** A sentence on each line, or CoNLL-U. A pair is a premise, a tab and a hypothesis. */
export async function* readUnlabelled(file: DatasetFile, arePairs: boolean): AsyncGenerator<Sentence> {
  const { sample, all } = await sampled(file.lines());
  if (!arePairs && sample.some(({ text }) => CONLLU_WORD.test(text))) return yield* parseConllu(all, file);
  for await (const { number, text } of all) {
    if (text.trim() === '') continue;
    if (arePairs) {
      const sides = text.trim().split(/\s*\t\s*/);
      if (sides.length !== 2) file.fail(number, 'expected a premise, a tab and a hypothesis');
      yield { words: sides[0].split(/\s+/), hypothesis: sides[1].split(/\s+/) };
    } else {
      const words = findWords(text).map(({ word }) => word);
      file.checkLength(number, words.length);
      yield { words };
    }
  }
}

/** A text on each line. A blank line is a text too, with no words, so that the answers stay beside their lines. */
export async function* readTexts(file: DatasetFile): AsyncGenerator<Sentence> {
  for await (const { text } of file.lines()) yield text.trim() === '' ? { words: [] } : textSentence(text);
}

/** A line with the class for a text or a pair, BIO columns for entities, and CoNLL-U for tags and trees. */
export function writeLabels(sentence: Sentence, labels: Labels): string {
  const { label, entities } = labels;
  if (label !== undefined) return `${label}\n`;
  if (entities) return `${sentence.words.map((word, at) => `${word}\t${entities[at]}\n`).join('')}\n`;
  return writeConllu(sentence, labels);
}
