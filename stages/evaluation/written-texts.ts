import type { RecordBatch } from 'apache-arrow';
import { TextBuilder } from '../../lib/arrow/builders.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import type { TextColumn } from '../../lib/arrow/columns.js';
import { writtenForms } from '../../lib/formats/datasets/conllu.js';
import type { Sentence } from '../../lib/formats/datasets/sentence.js';

/** Each row of a dataset as running text, as near as its file tells to how it was written. */
export function writtenTexts(batch: RecordBatch): TextColumn {
  const texts = new TextBuilder();
  for (const { text, conllu, words, hypothesis } of rowsOf<Sentence>(batch)) {
    const sides = [words, ...(hypothesis ? [hypothesis] : [])].map((side) => side.join(' '));
    texts.addString(text ?? (conllu ? writtenForms(conllu).find(Boolean) : undefined)?.trim() ?? sides.join('\n'));
  }
  return texts.toColumn();
}
