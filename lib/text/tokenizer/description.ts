import { z } from 'zod';
import { DataError, messageOf } from '../../messages/errors.js';
import { CharacterMap } from './character-map.js';
import { type ScoredPiece, type UnigramModel, WORD_MARK } from './unigram.js';

/** Hugging Face's tokenizer.json. Its truncation and padding are ignored: they suit a model's input, not a corpus. */

const MOST_IDS = 2 ** 24;
const tokenId = z.int().min(0).max(MOST_IDS);
const step = z.looseObject({ type: z.string() });
export type Step = z.infer<typeof step>;

function isScoredPiece(entry: unknown): boolean {
  return Array.isArray(entry) && typeof entry[0] === 'string' && typeof entry[1] === 'number';
}

/** zod's own record would leave out a piece that is spelt `__proto__`. */
function isIdMap(value: unknown): boolean {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return false;
  return Object.values(value).every((id) => Number.isInteger(id) && id >= 0 && id <= MOST_IDS);
}

const vocab = z.union(
  [
    z.custom<readonly ScoredPiece[]>((value) => Array.isArray(value) && value.every(isScoredPiece)),
    z.custom<Readonly<Record<string, number>>>(isIdMap),
  ],
  { error: 'expected a list of pieces with their scores, or a map from pieces to ids' },
);

const description = z.looseObject({
  added_tokens: z.array(z.looseObject({ id: tokenId, content: z.string(), special: z.boolean() })).default([]),
  normalizer: step
    .extend({ normalizers: z.array(step).optional() })
    .nullable()
    .default(null),
  pre_tokenizer: step
    .extend({ pretokenizers: z.array(step).optional() })
    .nullable()
    .default(null),
  model: z.looseObject({ vocab, unk_id: tokenId.nullish() }),
});

export type Description = z.infer<typeof description>;
export type AddedToken = Description['added_tokens'][number];

export function parseDescription(bytes: Uint8Array): Description {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new DataError(
      `it is neither a SentencePiece model nor valid JSON (${messageOf(error).replace(/[\s\p{Cc}]+/gu, ' ')})`,
    );
  }
  const { data, error } = description.safeParse(json);
  if (data) return data;
  const [{ path, message }] = error.issues;
  throw new DataError(`it is not a tokenizer.json: at "${path.join('.')}", ${message}`);
}

/** Every piece, by id. */
export function piecesOf({ model, added_tokens }: Description): string[] {
  const pieces: string[] = Array.isArray(model.vocab) ? model.vocab.map(([piece]) => piece) : [];
  if (!Array.isArray(model.vocab)) for (const [piece, id] of Object.entries(model.vocab)) pieces[id] = piece;
  for (const { id, content } of added_tokens) pieces[id] = content;
  return pieces;
}

export function specialIdsOf({ model, added_tokens }: Description): Set<number> {
  const ids = new Set(added_tokens.filter(({ special }) => special).map(({ id }) => id));
  return typeof model.unk_id === 'number' ? ids.add(model.unk_id) : ids;
}

/** A file has each merge as a pair, or if it is older, as two pieces with a space between them. */
export function pairOf(merge: unknown, index: number): [string, string] {
  const pair = typeof merge === 'string' ? merge.split(' ') : merge;
  if (Array.isArray(pair) && pair.length === 2) return pair as [string, string];
  throw new DataError(`at "model.merges.${index}", expected two pieces, but got ${JSON.stringify(merge)}`);
}

const SPACE_RUNS = ' {2,}';
const OUTER_SPACES = '\\A | \\z';

function replacing(pattern: string, content: string): Step {
  return { type: 'Replace', pattern: { Regex: pattern }, content };
}

/** A letter for each step that our own encoder knows, so that a pipeline can be matched as a word. */
function letterOf({ type, pattern, content, ...settings }: Step): string {
  const regex = (pattern as { Regex?: string } | undefined)?.Regex;
  if (type === 'Precompiled') return 'P';
  if (type === 'Replace' && regex === SPACE_RUNS && (content === ' ' || content === WORD_MARK)) return 'R';
  if (type === 'Replace' && regex === OUTER_SPACES && content === '') return 'S';
  if (type === 'Strip' && settings.strip_right) return 'S';
  if (type === 'WhitespaceSplit') return 'W';
  const marksFirstWord = settings.add_prefix_space !== false && settings.prepend_scheme !== 'never';
  return type === 'Metaspace' && settings.replacement === WORD_MARK && settings.split !== false && marksFirstWord
    ? 'M'
    : '?';
}

/** A character map, some way to shorten runs of spaces, and ▁ before each word. */
const SENTENCEPIECE_STEPS = /^(P?S?RS?M|PS?R?WM)$/;

/** The model, if the description is that of a SentencePiece unigram tokenizer. */
export function unigramModelOf(described: Description): UnigramModel | undefined {
  const { model, normalizer, pre_tokenizer, added_tokens } = described;
  if (!Array.isArray(model.vocab) || typeof model.unk_id !== 'number' || model.byte_fallback) return undefined;
  const steps = [
    normalizer?.normalizers ?? normalizer ?? [],
    pre_tokenizer?.pretokenizers ?? pre_tokenizer ?? [],
  ].flat();
  const letters = steps.map(letterOf).join('');
  if (!SENTENCEPIECE_STEPS.test(letters) || !added_tokens.every(({ special }) => special)) return undefined;
  if (model.unk_id >= model.vocab.length) throw new DataError(`its unk_id, ${model.unk_id}, is not in its vocabulary`);
  return {
    pieces: model.vocab,
    unk: model.unk_id,
    specialIds: specialIdsOf(described),
    characterMap: new CharacterMap(Buffer.from(String(steps[0].precompiled_charsmap ?? ''), 'base64')),
    keepsLastSpace: !/[SW]/.test(letters),
    splitsAtNextLine: letters.includes('W'),
  };
}

export interface UnigramParts {
  /** They include <s> and </s>. */
  readonly pieces: readonly ScoredPiece[];
  readonly unk: number;
  readonly specialIds: readonly number[];
  readonly characterMap: Buffer;
}

/** The tokenizer.json that makes Hugging Face tokenizers behave as SentencePiece does, with RoBERTa's templates. */
export function describeUnigram({ pieces, unk, specialIds, characterMap }: UnigramParts): Description {
  const named = (token: string): [string, number] => [token, pieces.findIndex(([piece]) => piece === token)];
  const metaspace = { type: 'Metaspace', replacement: WORD_MARK, prepend_scheme: 'always', split: true };
  const precompiled = { type: 'Precompiled', precompiled_charsmap: characterMap.toString('base64') };
  const spaces = [replacing(SPACE_RUNS, ' '), replacing(OUTER_SPACES, '')];
  return {
    version: '1.0',
    truncation: null,
    padding: null,
    added_tokens: specialIds.map((id) => ({
      id,
      content: pieces[id][0],
      single_word: false,
      lstrip: pieces[id][0] === '<mask>',
      rstrip: false,
      normalized: false,
      special: true,
    })),
    normalizer: { type: 'Sequence', normalizers: characterMap.length > 0 ? [precompiled, ...spaces] : spaces },
    pre_tokenizer: metaspace,
    post_processor: {
      type: 'RobertaProcessing',
      sep: named('</s>'),
      cls: named('<s>'),
      trim_offsets: true,
      add_prefix_space: true,
    },
    decoder: metaspace,
    model: { type: 'Unigram', unk_id: unk, byte_fallback: false, vocab: pieces },
  };
}
