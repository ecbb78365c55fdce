import { WORD_MARK } from './unigram.js';

/** Which pieces of a vocabulary begin a word. */

/** Scripts that put no space between words. Nothing marks their words, so each piece counts as one. */
const UNSPACED =
  /^(?!\p{M})[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Bopomofo}\p{sc=Yi}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}\p{sc=Tai_Tham}\p{sc=Tai_Le}\p{sc=New_Tai_Lue}\p{sc=Tai_Viet}\p{sc=Javanese}\p{sc=Balinese}\u3001-\u303f\uff01-\uff65]/u;
const FALLBACK_BYTE = /^<0x([\dA-F]{2})>$/;
/** Completes a character of which a piece holds only the first bytes, with one from the middle of its range. */
const CONTINUATION_BYTES = [0xb8, 0xa0, 0xa0];

/** How a byte-level vocabulary spells each byte: as itself if that is printable, else as a letter from U+0100 on. */
export const BYTE_LEVEL_ALPHABET: readonly string[] = (() => {
  let next = 0x100;
  const isPrintable = (byte: number): boolean => (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte !== 0xad);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isPrintable(byte) ? byte : next++));
})();

export const BYTE_OF: ReadonlyMap<string, number> = new Map(BYTE_LEVEL_ALPHABET.map((letter, byte) => [letter, byte]));

export interface Spelling {
  /** WordPiece marks the pieces that go on with a word, where other models mark those that start one. */
  readonly continuation: string;
  readonly isByteLevel: boolean;
}

/** The bytes of text that a piece stands for. */
export function bytesOfPiece(piece: string, { continuation, isByteLevel }: Spelling): Buffer {
  const byte = FALLBACK_BYTE.exec(piece)?.[1];
  if (byte) return Buffer.from(byte, 'hex');
  if (isByteLevel) return Buffer.from(Array.from(piece, (letter) => BYTE_OF.get(letter) ?? 0));
  if (!continuation) return Buffer.from(piece.replaceAll(WORD_MARK, ' '));
  return Buffer.from(piece.startsWith(continuation) ? piece.slice(continuation.length) : ` ${piece}`);
}

/** How many line feeds a piece stands for. An added token has them as they are, even in a byte-level vocabulary. */
export function lineFeedsIn(piece: string, { isByteLevel }: Spelling): number {
  return piece.match(isByteLevel ? /[\nĊ]/g : /\n|^<0x0A>$/g)?.length ?? 0;
}

export function followsSpace(bytes: Buffer): boolean {
  return bytes[0] === 0x20;
}

export function startsWord(bytes: Buffer): boolean {
  return followsSpace(bytes) || UNSPACED.test(Buffer.from([...bytes.subarray(0, 4), ...CONTINUATION_BYTES]).toString());
}
