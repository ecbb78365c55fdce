import { readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { sha256 } from '../../algorithms/hashing.js';
import { readSentencePieceModel } from '../../formats/sentencepiece.js';
import { DataError } from '../../messages/errors.js';
import { type Description, describeUnigram, specialIdsOf } from '../../text/tokenizer/description.js';
import type { TokenizerFile } from '../../text/tokenizer/index.js';
import type { ScoredPiece } from '../../text/tokenizer/unigram.js';
import { only } from '../architectures/config-fields.js';
import { type NamedFile, parseFields, readJson } from '../config-file.js';
import type { TokenizerFiles } from './files.js';

/** Makes the tokenizer.json of a model that was published without one, with the ids that its weights expect. */

/**
 * fairseq puts four tokens of its own first, and <mask> last. CamemBERT then has the whole SentencePiece vocabulary,
 * whose <unk> is never used. XLM-RoBERTa leaves out the three special pieces with which that vocabulary begins.
 */
const FAIRSEQ_LAYOUTS = {
  camembert: { first: ['<s>NOTUSED', '<pad>', '</s>NOTUSED', '<unk>', '<unk>NOTUSED'], skipped: 1 },
  'xlm-roberta': { first: ['<s>', '<pad>', '</s>', '<unk>'], skipped: 3 },
};
const FAIRSEQ_UNKNOWN = 3;
const FAIRSEQ_SPECIAL = ['<s>', '</s>', '<pad>', '<unk>', '<mask>'];

const BERT_SPECIAL = ['[PAD]', '[UNK]', '[CLS]', '[SEP]', '[MASK]'];

const wordPieceSettings = z.object({
  tokenizer_class: z
    .string()
    .regex(/^(Bert|DistilBert|Electra)Tokenizer(Fast)?$/, "it is not implemented; expected BERT's own tokenizer")
    .nullish(),
  do_basic_tokenize: only(true),
  do_lower_case: z.boolean().default(true),
  strip_accents: z.boolean().nullable().default(null),
  tokenize_chinese_chars: z.boolean().default(true),
});

export function readWordPieceSettings(file: NamedFile | undefined): z.infer<typeof wordPieceSettings> {
  return file ? readJson(file, wordPieceSettings) : parseFields({ path: '', name: '' }, {}, wordPieceSettings);
}

function inFairseqLayout(bytes: Buffer, family: string): Description {
  const own = readSentencePieceModel(bytes);
  const all = own.model.vocab as readonly ScoredPiece[];
  if (String(all.slice(0, 3).map(([piece]) => piece)) !== '<unk>,<s>,</s>')
    throw new DataError("it does not begin with <unk>, <s> and </s>, so fairseq's ids are not known for it");
  const { first, skipped } = FAIRSEQ_LAYOUTS[family === 'camembert' ? family : 'xlm-roberta'];
  const ownSpecialIds = specialIdsOf(own);
  // The reader has added <pad> and <mask> at the end.
  const kept = all.filter(([piece], id) => id >= skipped && !(ownSpecialIds.has(id) && /^<(pad|mask)>$/.test(piece)));
  const pieces = [...first.map((piece): ScoredPiece => [piece, 0]), ...kept, ['<mask>', 0] as const];
  const specialIds = [...pieces.keys()].filter((id) => id < first.length || FAIRSEQ_SPECIAL.includes(pieces[id][0]));
  const described = describeUnigram({ pieces, unk: FAIRSEQ_UNKNOWN, specialIds, characterMap: Buffer.alloc(0) });
  return { ...described, normalizer: own.normalizer };
}

function linesOf(bytes: Buffer): string[] {
  return new TextDecoder()
    .decode(bytes)
    .replace(/\r?\n$/, '')
    .split(/\r?\n/);
}

function withSpecialTokens(vocab: Record<string, number>, tokens: string[]): Pick<Description, 'added_tokens'> {
  const lacking = tokens.find((token) => !Object.hasOwn(vocab, token));
  if (lacking) throw new DataError(`it has no token ${lacking}`);
  const flags = { single_word: false, rstrip: false, normalized: false, special: true };
  return {
    added_tokens: tokens.map((content) => ({ id: vocab[content], content, lstrip: content === '<mask>', ...flags })),
  };
}

function fromBytePairs(pieces: NamedFile, merges: NamedFile): Description {
  const vocab = readJson(pieces, z.record(z.string(), z.int().min(0)));
  const byteLevel = { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true };
  const [sep, cls] = ['</s>', '<s>'].map((token) => [token, vocab[token]]);
  return {
    ...withSpecialTokens(vocab, FAIRSEQ_SPECIAL),
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: { ...byteLevel, type: 'RobertaProcessing', sep, cls },
    decoder: byteLevel,
    model: {
      type: 'BPE',
      vocab,
      merges: linesOf(readFileSync(merges.path)).filter((line) => !line.startsWith('#version')),
    },
  };
}

function fromWordList(bytes: Buffer, settings: z.infer<typeof wordPieceSettings>): Description {
  const vocab = Object.fromEntries(linesOf(bytes).map((piece, id) => [piece, id]));
  return {
    ...withSpecialTokens(vocab, BERT_SPECIAL),
    normalizer: {
      type: 'BertNormalizer',
      clean_text: true,
      handle_chinese_chars: settings.tokenize_chinese_chars,
      strip_accents: settings.strip_accents,
      lowercase: settings.do_lower_case,
    },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', sep: ['[SEP]', vocab['[SEP]']], cls: ['[CLS]', vocab['[CLS]']] },
    decoder: { type: 'WordPiece', prefix: '##', cleanup: true },
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      max_input_chars_per_word: 100,
      vocab,
    },
  };
}

/** The model's own tokenizer.json, or one that is written at `path`. */
export function publishedTokenizer(files: TokenizerFiles<TokenizerFile>, family: string, path: string): TokenizerFile {
  const { tokenizer, tokenizerKind, secondFile } = files;
  if (!tokenizerKind) return tokenizer;
  const bytes = readFileSync(tokenizer.path);
  const describe = {
    sentencepiece: () => inFairseqLayout(bytes, family),
    'word-list': () => fromWordList(bytes, readWordPieceSettings(secondFile)),
    'byte-pairs': () => fromBytePairs(tokenizer, secondFile as NamedFile),
  };
  try {
    const json = JSON.stringify(describe[tokenizerKind]());
    writeFileSync(path, json);
    return { path, name: tokenizer.name, sha256: sha256(json) };
  } catch (error) {
    throw error instanceof DataError && !error.message.startsWith(tokenizer.name)
      ? new DataError(`${tokenizer.name}: ${error.message}`)
      : error;
  }
}
