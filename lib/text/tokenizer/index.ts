import { readFile, stat } from 'node:fs/promises';
import { lazy } from '../../algorithms/collections.js';
import { NumberBuilder } from '../../arrow/builders.js';
import { isSentencePieceModel, readSentencePieceModel } from '../../formats/sentencepiece.js';
import { DataError } from '../../messages/errors.js';
import { formatBytes } from '../../messages/units.js';
import type { Vocabulary } from '../masking.js';
import { bpeEncoder } from './bpe/encoder.js';
import { bpeModelOf } from './bpe/model.js';
import { type Description, parseDescription, piecesOf, specialIdsOf, unigramModelOf } from './description.js';
import type { Encoder } from './encoder.js';
import { UnigramEncoder } from './unigram.js';
import { bytesOfPiece, followsSpace, lineFeedsIn, type Spelling, startsWord } from './word-starts.js';

export interface TokenizerFile {
  readonly path: string;
  readonly name: string;
  readonly sha256: string;
}

const MOST_BYTES = 256_000_000;

/** Turns text into ids. It adds no special token, and text that spells one, such as <mask>, stays text. */
export class Tokenizer {
  readonly #pieces: readonly string[];
  readonly #specialIds: ReadonlySet<number>;
  readonly #spelling: Spelling;
  #pieceSizes: Uint16Array | undefined;
  #lineFeeds: Uint16Array | undefined;
  #vocabulary: Vocabulary | undefined;

  constructor(
    readonly name: string,
    described: Description,
    private readonly encoder: Encoder,
  ) {
    this.#pieces = piecesOf(described);
    this.#specialIds = specialIdsOf(described);
    this.#spelling = {
      continuation: String(described.model.continuing_subword_prefix ?? ''),
      isByteLevel: JSON.stringify(described.pre_tokenizer).includes('"ByteLevel"'),
    };
  }

  get size(): number {
    return this.#pieces.length;
  }

  /** Throws if the tokenizer lacks a special token that a masked language model needs. */
  get vocabulary(): Vocabulary {
    this.#vocabulary ??= {
      size: this.size,
      bos: this.#specialId('<s>', '[CLS]', '<bos>'),
      eos: this.#specialId('</s>', '[SEP]', '<eos>'),
      pad: this.#specialId('<pad>', '[PAD]'),
      unk: this.#specialId('<unk>', '[UNK]'),
      mask: this.#specialId('<mask>', '[MASK]'),
      // CamemBERT has a second, unused <unk> that its file does not list as special.
      isSpecial: this.#flags((piece, id) => this.isSpecial(id) || piece === '<unk>NOTUSED'),
      startsWord: this.#flags((piece) => startsWord(bytesOfPiece(piece, this.#spelling))),
    };
    return this.#vocabulary;
  }

  /** What stands between the two texts of a pair: RoBERTa's end token twice, or any other once. */
  get pairSeparator(): number[] {
    const { eos } = this.vocabulary;
    return this.piece(eos) === '</s>' ? [eos, eos] : [eos];
  }

  /** Whether its pieces show where a space was. */
  get marksWords(): boolean {
    return this.#pieces.some((piece) => followsSpace(bytesOfPiece(piece, this.#spelling)));
  }

  /** For each id, about how many bytes of text it stands for. That is 0 for an unknown piece. */
  get pieceSizes(): Uint16Array {
    this.#pieceSizes ??= Uint16Array.from({ length: this.size }, (_, id) =>
      this.isSpecial(id) || /^(<unk>|\[UNK\])$/.test(this.piece(id))
        ? 0
        : bytesOfPiece(this.piece(id), this.#spelling).length,
    );
    return this.#pieceSizes;
  }

  /** For each id, how many line feeds it stands for. */
  get lineFeeds(): Uint16Array {
    this.#lineFeeds ??= Uint16Array.from({ length: this.size }, (_, id) => lineFeedsIn(this.piece(id), this.#spelling));
    return this.#lineFeeds;
  }

  /** Whether a line feed gets a token, where other tokenizers take it for a space or an unknown character. */
  get encodesLineFeeds(): boolean {
    return this.encode('a\nb').some((id) => lineFeedsIn(this.piece(id), this.#spelling) > 0);
  }

  get specialTokens(): string[] {
    return [...this.#specialIds].map((id) => this.piece(id));
  }

  idOf(piece: string): number | undefined {
    const id = this.#pieces.lastIndexOf(piece);
    return id < 0 ? undefined : id;
  }

  piece(id: number): string {
    return this.#pieces[id] ?? '';
  }

  isSpecial(id: number): boolean {
    return this.#specialIds.has(id);
  }

  encode(text: string): number[] {
    const bytes = Buffer.from(text);
    const ids = new NumberBuilder(Int32Array, 16);
    this.encodeInto(bytes, 0, bytes.length, ids);
    return Array.from(ids.toArray());
  }

  /** Appends the ids of a stretch of UTF-8. */
  encodeInto(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void {
    this.encoder.encodeInto(bytes, start, end, ids);
  }

  #specialId(...spellings: string[]): number {
    const ids = [...this.#pieces.keys()].filter((id) => spellings.includes(this.#pieces[id]));
    // A large vocabulary may have <s> as the HTML tag.
    const id = ids.find((one) => this.isSpecial(one)) ?? ids[0];
    if (id === undefined)
      throw new DataError(`${this.name}: it has no ${spellings[0]} token, which a masked language model needs`);
    return id;
  }

  #flags(test: (piece: string, id: number) => boolean): Uint8Array {
    return Uint8Array.from({ length: this.size }, (_, id) => Number(test(this.piece(id), id)));
  }
}

async function fromFile<Value>(file: TokenizerFile, use: (bytes: Buffer) => Value | Promise<Value>): Promise<Value> {
  try {
    if ((await stat(file.path)).size > MOST_BYTES)
      throw new DataError(`a tokenizer is at most ${formatBytes(MOST_BYTES)}`);
    return await use(await readFile(file.path));
  } catch (error) {
    throw error instanceof DataError ? new DataError(`${file.name}: ${error.message}`) : error;
  }
}

async function encoderOf(described: Description): Promise<Encoder> {
  const unigram = unigramModelOf(described);
  if (unigram) {
    // Packing and masking need only the vocabulary, so the trie is built when a text first comes.
    const encoder = lazy(() => new UnigramEncoder(unigram));
    return { encodeInto: (bytes, start, end, ids) => encoder().encodeInto(bytes, start, end, ids) };
  }
  const bpe = bpeModelOf(described);
  return bpe ? bpeEncoder(described, bpe) : (await import('./library.js')).libraryEncoder(described);
}

/** A tokenizer with an empty cache, from a tokenizer.json or a SentencePiece model. */
export function readTokenizer(file: TokenizerFile): Promise<Tokenizer> {
  return fromFile(file, async (bytes) => {
    const described = isSentencePieceModel(bytes) ? readSentencePieceModel(bytes) : parseDescription(bytes);
    return new Tokenizer(file.name, described, await encoderOf(described));
  });
}

const MOST_LOADED = 4;
const loaded = new Map<string, Promise<Tokenizer>>();

/** The same, read once for all the tasks of a worker. */
export function loadTokenizer(file: TokenizerFile): Promise<Tokenizer> {
  const tokenizer = loaded.get(file.sha256) ?? readTokenizer(file);
  loaded.set(file.sha256, tokenizer);
  if (loaded.size > MOST_LOADED) loaded.delete([...loaded.keys()][0]);
  return tokenizer;
}

/** The file as a tokenizer.json: converted if it is a SentencePiece model, else as it is, less any byte-order mark. */
export function tokenizerJson(file: TokenizerFile): Promise<string> {
  return fromFile(file, (bytes) => {
    if (isSentencePieceModel(bytes)) return JSON.stringify(readSentencePieceModel(bytes));
    parseDescription(bytes);
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  });
}
