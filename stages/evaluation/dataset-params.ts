import { z } from 'zod';
import { choice, sources } from '../../engine/pipeline/params.js';
import { NLI_CLASSES } from '../../lib/formats/datasets/pair-labels.js';
import { SPLITS } from '../../lib/formats/datasets/sentence.js';
import { OFFSET_UNITS } from '../../lib/formats/datasets/span-offsets.js';
import type { Shares } from '../../lib/formats/datasets/splits.js';
import { summingToOne } from '../corpus/shares.js';

const prefix = z.union([z.string(), z.int().transform(String)]);
const prefixes = z.union([prefix.transform((one) => [one]), z.array(prefix).min(1)]).optional();
const share = z.number().positive().max(1).optional();
const column = z.string().min(1).optional();

const USUAL_SHARES: Shares = { train: 0.8, dev: 0.1, test: 0.1 };

export const params = z
  .strictObject({
    format: choice('conllu', 'bio', 'spans', 'nli', 'labels')
      .default('conllu')
      .describe(
        'A treebank, entities as tag columns, entities by character offset, pairs of sentences, or a table of texts with a class each.',
      ),
    train: sources().optional().describe('The files to learn from.'),
    dev: sources().optional().describe('The files that choose the best epoch and settings.'),
    test: sources().optional().describe('The files that are only scored.'),
    files: sources().optional().describe('Files that hold several splits, which `shares` or `split` tells apart.'),
    shares: z
      .strictObject({ train: share, dev: share, test: share })
      .superRefine((shares, context) => summingToOne(Object.values(shares), context))
      .optional()
      .describe(
        "Each split's share of `files`, by a hash of the text. For `labels`: `{ train: 0.8, dev: 0.1, test: 0.1 }`.",
      ),
    seed: z.int().min(0).max(0xffffffff).optional().describe('Fixes the draw of `shares`. By default 1.'),
    split: z
      .strictObject({ train: prefixes, dev: prefixes, test: prefixes })
      .optional()
      .describe('How the ids in each split of `files` begin, such as `{ train: 2016, dev: 2017, test: 2018 }`.'),
    limit: z.int().min(1).optional().describe('Keeps only so many sentences of each split in each file: the first.'),
    'text-column': column.describe('For `labels`: by default `text`, `content`, `raw_content` or `sentence`.'),
    'label-column': column.describe('For `labels`: by default `label`, `labels` or `class`.'),
    'word-column': z.int().min(1).optional().describe('For `bio`: the column of the words, if it is not found.'),
    'tag-column': z.int().min(1).optional().describe('For `bio`: the column of the tags, if it is not found.'),
    offsets: choice(...OFFSET_UNITS)
      .optional()
      .describe('For `spans`: what offsets count, if not code points.'),
    labels: z
      .array(z.union([z.string().min(1), z.number().transform(String), z.boolean().transform(String)]))
      .optional()
      .describe(
        'The classes, or the tags of `bio`, that the numbers from 0 stand for. For `nli`: entailment, neutral, contradiction.',
      ),
    language: z.string().optional().describe('For `nli`: keeps one language of a file with a `language` column.'),
    'expected-words': z
      .int()
      .min(1)
      .optional()
      .describe('About how many words it has. `plan` goes by this while its files are remote or not given.'),
  })
  .refine(({ train, dev, test, files }) => train ?? dev ?? test ?? files, 'give "train", "dev", "test" or "files"')
  .overwrite((given) => {
    if (given.format !== 'labels') return { ...given, labels: given.labels ?? NLI_CLASSES };
    return given.files && !given.split ? { ...given, shares: given.shares ?? USUAL_SHARES } : given;
  })
  .refine(({ split, shares }) => !(split && shares), 'give "split" or "shares", not both')
  .refine(({ files, split, shares }) => !files === !(split ?? shares), '"files" goes together with "split" or "shares"')
  .refine(({ seed, shares }) => seed === undefined || shares, '"seed" applies only to "files" with "shares"')
  .refine(
    (given) => given.format === 'labels' || !(given['text-column'] ?? given['label-column']),
    '"text-column" and "label-column" need format: labels',
  )
  .refine(({ split = {} }) => {
    const starts = SPLITS.flatMap((name) => [...new Set(split[name])]);
    return new Set(starts).size === starts.length;
  }, 'two splits have the same prefix in "split"');

export type DatasetParams = z.infer<typeof params>;
