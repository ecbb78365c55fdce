import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Project } from '../../tests/support/project.js';

/** Byte-level tokenizers from the hub, for the checks and the timings of BPE. */

export const GPT_2 = 'openai-community/gpt2';

/** The tokenizer.json of a model on the hub, as `tokenize` fetches it. */
export async function fetchTokenizer(hub: string): Promise<string> {
  const stages = { text: { use: 'read', files: 'a.txt' }, tokens: { use: 'tokenize', from: 'text', hub } };
  const project = new Project(stages, { 'a.txt': 'brie' });
  await project.run();
  return join(await project.path('tokens'), '_tokenizer.json');
}

/** Writes a copy of a tokenizer that cuts its words by a pattern, with NFC and `ignore_merges`. */
export function withPattern(path: string, pattern: string, copy: string): string {
  const described = JSON.parse(readFileSync(path, 'utf8'));
  const split = { type: 'Split', pattern: { Regex: pattern }, behavior: 'Isolated', invert: false };
  described.normalizer = { type: 'NFC' };
  described.pre_tokenizer = {
    type: 'Sequence',
    pretokenizers: [split, { ...described.pre_tokenizer, use_regex: false }],
  };
  described.model.ignore_merges = true;
  writeFileSync(copy, JSON.stringify(described));
  return copy;
}

/** The kernel runs this one by itself. */
export const GPT_4_PATTERN: string = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

const [UPPER, LOWER] = [String.raw`[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`, String.raw`[\p{Ll}\p{Lm}\p{Lo}\p{M}]`];

/** This one also cuts where the case changes. The kernel does not know it, so it runs as a regular expression. */
export const CASED_PATTERN: string = String.raw`[^\r\n\p{L}\p{N}]?${UPPER}*${LOWER}+|[^\r\n\p{L}\p{N}]?${UPPER}+${LOWER}*|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
