import { PbfReader } from 'pbf';
import { DataError } from '../messages/errors.js';
import { type Description, describeUnigram } from '../text/tokenizer/description.js';
import { type ScoredPiece, WORD_MARK } from '../text/tokenizer/unigram.js';

/**
 * SentencePiece's `.model` file, a protocol buffer (sentencepiece_model.proto). Pieces keep their ids, and those of
 * <s>, </s>, <pad> and <mask> that it lacks come after them.
 */

const MODEL = { piece: 1, trainer: 2, normalizer: 3 };
const PIECE = { text: 1, score: 2, type: 3 };
const TRAINER = { modelType: 3, spaceAsSuffix: 24, byteFallback: 35 };
const NORMALIZER = { characterMap: 2, addDummyPrefix: 3, removeExtraSpaces: 4, escapeSpaces: 5 };
const PIECE_TYPE = { normal: 1, unknown: 2, userDefined: 4 };
const MODEL_TYPES = ['', 'unigram', 'bpe', 'word', 'char'];
const FIRST_FIELD_TAG = 0x0a;

interface Piece {
  text: string;
  score: number;
  type: number;
}

interface Model {
  readonly pieces: Piece[];
  /** The training options that our encoder does not follow. */
  readonly unsupported: string[];
  characterMap?: Buffer;
}

/** A model starts with a piece, and that with its text. Both tags read as LF, but JSON never holds a NUL. */
export function isSentencePieceModel(bytes: Buffer): boolean {
  return bytes[0] === FIRST_FIELD_TAG && bytes[2] === FIRST_FIELD_TAG && bytes.subarray(0, 64).includes(0);
}

function readPiece(field: number, piece: Piece, reader: PbfReader): void {
  if (field === PIECE.text) piece.text = Buffer.from(reader.readBytes()).toString();
  else if (field === PIECE.score) piece.score = reader.readFloat();
  else if (field === PIECE.type) piece.type = reader.readVarint();
}

function readTrainer(field: number, { unsupported }: Model, reader: PbfReader): void {
  if (field === TRAINER.spaceAsSuffix && reader.readBoolean()) unsupported.push('treat_whitespace_as_suffix=true');
  if (field === TRAINER.byteFallback && reader.readBoolean()) unsupported.push('byte_fallback=true');
  if (field !== TRAINER.modelType) return;
  const type = MODEL_TYPES[reader.readVarint()];
  if (type !== 'unigram') unsupported.push(`model_type=${type}`);
}

function readNormalizer(field: number, model: Model, reader: PbfReader): void {
  const { unsupported } = model;
  if (field === NORMALIZER.characterMap) model.characterMap = Buffer.from(reader.readBytes());
  if (field === NORMALIZER.addDummyPrefix && !reader.readBoolean()) unsupported.push('add_dummy_prefix=false');
  if (field === NORMALIZER.escapeSpaces && !reader.readBoolean()) unsupported.push('escape_whitespaces=false');
  if (field === NORMALIZER.removeExtraSpaces && !reader.readBoolean()) {
    unsupported.push('remove_extra_whitespaces=false');
  }
}

function readModel(field: number, model: Model, reader: PbfReader): void {
  if (field === MODEL.piece) {
    model.pieces.push(reader.readMessage(readPiece, { text: '', score: 0, type: PIECE_TYPE.normal }));
  } else if (field === MODEL.trainer) {
    reader.readMessage(readTrainer, model);
  } else if (field === MODEL.normalizer) {
    model.characterMap = Buffer.alloc(0);
    reader.readMessage(readNormalizer, model);
  }
}

function parse(bytes: Buffer): Required<Model> {
  const reader = new PbfReader(bytes);
  const damaged = (): DataError =>
    new DataError(`the SentencePiece model is cut short or damaged, at byte ${Math.min(reader.pos, bytes.length)}`);
  let model: Model;
  try {
    model = reader.readFields<Model>(readModel, { pieces: [], unsupported: [] });
  } catch {
    throw damaged();
  }
  // The normaliser follows the pieces, so a file cut between two of them lacks it.
  if (reader.pos !== bytes.length || !model.characterMap) throw damaged();
  return { ...model, characterMap: model.characterMap };
}

export function readSentencePieceModel(bytes: Buffer): Description {
  const { pieces, unsupported, characterMap } = parse(bytes);
  if (pieces.some(({ text }) => text.includes(WORD_MARK, 1))) unsupported.push('split_by_whitespace=false');
  if (unsupported.length > 0) {
    throw new DataError(`a SentencePiece model with ${unsupported[0]} is not supported: give its tokenizer.json`);
  }
  const unk = pieces.findIndex(({ type }) => type === PIECE_TYPE.unknown);
  if (unk < 0) throw new DataError('the SentencePiece model has no piece for unknown text');

  const scored = pieces.map(({ text, score }): ScoredPiece => [text, score]);
  const isText = ({ type }: Piece): boolean => type === PIECE_TYPE.normal || type === PIECE_TYPE.userDefined;
  const specialIds = new Set(pieces.flatMap((piece, id) => (isText(piece) ? [] : [id])));
  for (const token of ['<s>', '</s>', '<pad>', '<mask>']) {
    const id = pieces.findIndex(({ text }) => text === token);
    specialIds.add(id >= 0 ? id : scored.push([token, 0]) - 1);
  }
  return describeUnigram({ pieces: scored, unk, specialIds: [...specialIds], characterMap });
}
