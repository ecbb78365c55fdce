import { KernelMemory, Scratch, type Variables } from '../../kernels/memory.js';
import { DataError } from '../../messages/errors.js';
import { buildTrie } from './trie.js';

/**
 * SentencePiece's normaliser, the "precompiled character map": the size of a trie, the trie, then replacements that
 * each end in NUL. The longest rule wins, as in SentencePiece. Hugging Face's port goes by grapheme instead.
 */

const UNIT_BYTES = 4;

type Normaliser = (text: Uint8Array) => Uint8Array;

interface Kernel {
  normalise(text: number, length: number, output: number, room: number): number;
}

export class CharacterMap {
  readonly #units: Int32Array;
  readonly #replacements: Uint8Array;

  /** An empty map changes nothing. */
  constructor(stored: Buffer) {
    const trieEnd = stored.length < UNIT_BYTES ? UNIT_BYTES : UNIT_BYTES + stored.readUInt32LE(0);
    if (stored.length > 0 && (trieEnd > stored.length || trieEnd % UNIT_BYTES !== 0 || stored.at(-1) !== 0)) {
      throw new DataError('its character map is damaged');
    }
    const trie = new Uint8Array(stored.subarray(UNIT_BYTES, trieEnd));
    this.#units = trie.length > 0 ? new Int32Array(trie.buffer) : buildTrie([]);
    this.#replacements = stored.subarray(trieEnd);
  }

  /** For lib/kernels/assembly/unigram/character-map.ts. */
  placeIn(memory: KernelMemory): Variables {
    return {
      rules: memory.place(this.#units),
      ruleUnits: this.#units.length,
      replacements: memory.place(this.#replacements),
      replacementBytes: this.#replacements.length,
    };
  }

  /** A function from UTF-8 to its normal form, which is valid until the next call. */
  normaliser(): Normaliser {
    const memory = new KernelMemory();
    const kernel = memory.start<Kernel>('unigram', this.placeIn(memory));
    const [input, output] = [new Scratch(memory), new Scratch(memory)];
    return (text) => {
      for (let room = text.length + 1; ; room *= 2) {
        const normal = output.reserve(room);
        const length = kernel.normalise(input.hold(text), text.length, normal, room);
        if (length >= 0) return memory.view(Uint8Array, normal, length);
      }
    };
  }
}

/** The basic plane, and the mathematical and enclosed letters with which web pages imitate fonts. */
const MAPPED_RANGES = [
  [0x1, 0xd7ff],
  [0xe000, 0xffff],
  [0x1d400, 0x1d7ff],
  [0x1f100, 0x1f1e5],
];
const BECOMES_SPACE = /[\p{White_Space}\u200b\u200e\u200f\u2581\ufeff\ufffd]/u;
const VANISHES = /[\p{Cc}\u00ad]/u;

function* nfkcRules(): Generator<[string, string]> {
  for (const [first, last] of MAPPED_RANGES) {
    for (let code = first; code <= last; code++) {
      const character = String.fromCodePoint(code);
      const normal = character.normalize('NFKC');
      if (BECOMES_SPACE.test(character)) yield [character, ' '];
      else if (VANISHES.test(character)) yield [character, ''];
      else if (normal !== character) yield [character, normal];
      else yield [character.normalize('NFD'), character];
    }
  }
}

/** The map of the tokenizers trained here: NFKC, with every kind of space made plain and control characters removed. */
export function nfkcCharacterMap(): Buffer {
  const rules: [string, number][] = [];
  const replacements: string[] = [];
  let offset = 0;
  for (const [text, replacement] of nfkcRules()) {
    if (text === replacement) continue;
    rules.push([text, offset]);
    replacements.push(`${replacement}\0`);
    offset += Buffer.byteLength(replacement) + 1;
  }
  const units = buildTrie(rules);
  const stored = Int32Array.from([units.byteLength, ...units]);
  return Buffer.concat([new Uint8Array(stored.buffer), Buffer.from(replacements.join(''))]);
}
