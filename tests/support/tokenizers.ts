import { PbfWriter } from 'pbf';
import { sha256 } from '../../lib/algorithms/hashing.js';
import { TextBuilder } from '../../lib/arrow/builders.js';
import { describeUnigram } from '../../lib/text/tokenizer/description.js';
import { countSampledWords } from '../../lib/text/tokenizer/training/sample.js';
import { trainUnigram } from '../../lib/text/tokenizer/training/train.js';
import { BYTE_LEVEL_ALPHABET } from '../../lib/text/tokenizer/word-starts.js';
import { Project } from './project.js';

/** A file as a phase is given it. */
export function fileOf(name: string, content: string | Uint8Array) {
  return { path: new Project(undefined, { [name]: content }).at(name), name, sha256: sha256(Buffer.from(content)) };
}

export function columnOf(texts: string[]) {
  const column = new TextBuilder();
  for (const text of texts) column.addString(text);
  return column.toColumn();
}

export function trainOn(lines: string[], pieces: number, coverage = 1) {
  const counts = countSampledWords(columnOf(lines), columnOf(lines), 1, 1);
  return trainUnigram([counts], { size: pieces, coverage });
}

export function trainedJson(lines: string[], pieces: number) {
  return JSON.stringify(describeUnigram(trainOn(lines, pieces)));
}

/** A SentencePiece model of <unk>, <s>, </s> and these pieces, with no character map. */
export function sentencePieceModel(scores: Record<string, number>, modelType = 1) {
  const writer = new PbfWriter();
  const addPiece = (text: string, score: number, type: number) => {
    const writePiece = (_: null, piece: PbfWriter) => {
      piece.writeStringField(1, text);
      piece.writeFloatField(2, score);
      piece.writeVarintField(3, type);
    };
    writer.writeMessage(1, writePiece, null);
  };
  addPiece('<unk>', 0, 2);
  addPiece('<s>', 0, 3);
  addPiece('</s>', 0, 3);
  for (const [text, score] of Object.entries(scores)) addPiece(text, score, 1);
  writer.writeMessage(2, (type, trainer) => trainer.writeVarintField(3, type), modelType);
  writer.writeMessage(3, (name, normalizer) => normalizer.writeStringField(1, name), 'identity');
  return Buffer.from(writer.finish());
}

export function byteLevel(more = {}) {
  return { type: 'ByteLevel', add_prefix_space: false, trim_offsets: true, ...more };
}

interface ByteLevelParts {
  steps?: object[];
  normalizer?: object;
  merges?: string[][];
  /** Pieces that no merge gives, and bytes to leave out. */
  pieces?: string[];
  without?: string[];
  added?: { content: string; special?: boolean }[];
  model?: object;
}

/** A byte-level BPE tokenizer.json. Unless bytes are left out, each has its own value as its id. */
export function byteLevelJson(parts: ByteLevelParts) {
  const { steps = [byteLevel()], normalizer = null, merges = [], pieces = [], without = [], added = [], model } = parts;
  const bytes = BYTE_LEVEL_ALPHABET.filter((letter) => !without.includes(letter));
  const vocab = [...new Set([...bytes, ...merges.map((pair) => pair.join('')), ...pieces])];
  const all = [...new Set([...vocab, ...added.map(({ content }) => content)])];
  const flags = { single_word: false, lstrip: false, rstrip: false, normalized: false, special: false };
  return JSON.stringify({
    version: '1.0',
    normalizer,
    pre_tokenizer: steps.length > 1 ? { type: 'Sequence', pretokenizers: steps } : steps[0],
    added_tokens: added.map((token) => ({ id: all.indexOf(token.content), ...flags, ...token })),
    model: { type: 'BPE', vocab: Object.fromEntries(vocab.map((piece, id) => [piece, id])), merges, ...model },
  });
}
