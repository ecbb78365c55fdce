import { KernelMemory, Scratch } from '../../kernels/memory.js';
import { APOSTROPHES, type Characters, FIXED_CLASSES, isAmong, type Splitting } from './splitting.js';

/** Counts a text's lines, tokens and n-grams. lib/kernels/assembly/quality/ does the work, and defines each count. */

const LINE_COUNTS = [
  ...['lines', 'endsEmpty', 'filledLines', 'lineCharacters', 'shortLines', 'punctuatedLines', 'bulletLines'],
  ...['ellipsisLines', 'repeatedLines', 'repeatedLineCharacters'],
  ...['paragraphs', 'repeatedParagraphs', 'repeatedParagraphCharacters'],
] as const;
const LISTS = ['WHOLE', 'FIRST_PART', 'NOT_WHOLE', 'LINK', 'UNIT', 'CLITIC', 'POSSESSIVE'] as const;

export type LineCounts = Readonly<Record<(typeof LINE_COUNTS)[number], number>>;

/** A word is a token that is not punctuation. */
export interface TokenCounts {
  readonly tokens: number;
  readonly words: number;
  readonly wordCharacters: number;
  readonly letteredTokens: number;
}

interface Kernel {
  addWord(list: number, start: number, end: number): void;
  countWrittenLines(start: number, end: number): number;
  countLines(start: number, end: number, written: number, work: number): void;
  split(start: number, end: number, records: number): number;
  hasToken(start: number, end: number, records: number): number;
  countNgrams(records: number, tokens: number, work: number): void;
  ngramCharacters(size: number): number;
}

const CODE_POINTS = 0x110000;
const ASCII_CODES = 0x80;
const ENTRY_BYTES = 8;

/** It holds one text at a time, so call its methods in the order in which they stand. */
export class TextMeter {
  readonly #memory = new KernelMemory();
  readonly #text = new Scratch(this.#memory);
  readonly #word = new Scratch(this.#memory);
  readonly #records = new Scratch(this.#memory);
  readonly #work = new Scratch(this.#memory);
  readonly #kernel: Kernel & Record<string, { value: number }>;
  readonly #classes: [bit: number, members: Characters][];
  #bytes: Uint8Array = new Uint8Array(0);
  #start = 0;
  #recordsStart = 0;
  #tokens = 0;

  constructor(private readonly splitting: Splitting) {
    const characterTable = this.#memory.allocate(ENTRY_BYTES * CODE_POINTS);
    const variables = { characterTable, hasCompounds: Number(splitting.FIRST_PART !== '') };
    const describe = (code: number, entry: number): void => this.#describe(code, entry);
    this.#kernel = this.#memory.start('quality', variables, { describe });
    const clitics = [...this.#wordsOf('CLITIC'), ...this.#wordsOf('POSSESSIVE')];
    // These two spare most spans a search of the lists. Compounds have hyphens.
    const hints = { STARTS_CLITIC: clitics.map(([first]) => first), MARK_IN_WHOLE: [splitting.WHOLE, '-'] };
    const classes = { ...FIXED_CLASSES, ...splitting, ...hints };
    this.#classes = Object.entries(classes).flatMap(([name, members]) =>
      Array.isArray(members) ? [[this.#read(name), members]] : [],
    );
    for (let code = 0; code < ASCII_CODES; code++) describe(code, characterTable + ENTRY_BYTES * code);
    for (const list of LISTS)
      for (const word of this.#wordsOf(list)) this.#kernel.addWord(this.#read(list), ...this.#held(Buffer.from(word)));
  }

  countLines(text: Uint8Array): LineCounts {
    this.#bytes = text;
    this.#start = this.#text.hold(text);
    const end = this.#start + text.length;
    const written = this.#kernel.countWrittenLines(this.#start, end);
    const work = this.#work.reserve(this.#read('WORK_BYTES_PER_LINE') * (written + 1));
    this.#kernel.countLines(this.#start, end, written, work);
    const counts: Record<string, number> = {};
    for (const name of LINE_COUNTS) counts[name] = this.#read(name);
    return counts as LineCounts;
  }

  countTokens(): TokenCounts {
    this.#split(this.#start, this.#bytes.length);
    if (this.#read('classesMet') & this.#read('UNSPACED')) {
      const { buffer, byteOffset, length } = this.#bytes;
      const spaced = Buffer.from(this.splitting.respace(Buffer.from(buffer, byteOffset, length).toString()));
      this.#split(this.#text.hold(spaced), spaced.length);
    }
    return {
      tokens: this.#tokens,
      words: this.#read('words'),
      wordCharacters: this.#read('wordCharacters'),
      letteredTokens: this.#read('letteredTokens'),
    };
  }

  /** Gives the characters in the commonest n-gram for a size up to 4, and in repeated n-grams for one up to 10. */
  countNgrams(): (size: number) => number {
    const work = this.#work.reserve(this.#read('WORK_BYTES_PER_TOKEN') * (this.#tokens + 1));
    this.#kernel.countNgrams(this.#recordsStart, this.#tokens, work);
    return this.#kernel.ngramCharacters;
  }

  hasToken(token: Uint8Array): boolean {
    return this.#kernel.hasToken(...this.#held(token), this.#recordsStart) !== 0;
  }

  /** In characters. */
  tokenLengths(): number[] {
    const [step, before] = ['TOKEN_BYTES', 'CHARACTERS_BEFORE'].map((name) => this.#read(name));
    const records = new DataView(this.#memory.bytes.buffer, this.#recordsStart + before);
    const startOf = (token: number): number => records.getUint32(step * token, true);
    return Array.from({ length: this.#tokens }, (_, token) => startOf(token + 1) - startOf(token));
  }

  #read(variable: string): number {
    return this.#kernel[variable].value;
  }

  #split(start: number, length: number): void {
    this.#recordsStart = this.#records.reserve(this.#read('TOKEN_BYTES') * (length + 2));
    this.#tokens = this.#kernel.split(start, start + length, this.#recordsStart);
  }

  /** The byte after it is cleared, since what an earlier word left there could pass for part of its last character. */
  #held(word: Uint8Array): [start: number, end: number] {
    const start = this.#word.hold(word);
    this.#memory.bytes[start + word.length] = 0;
    return [start, start + word.length];
  }

  #wordsOf(list: (typeof LISTS)[number]): string[] {
    const words = this.splitting[list].split(' ').filter((word) => word !== '');
    return list === 'WHOLE' ? words : words.flatMap((word) => [...APOSTROPHES].map((mark) => word.replace("'", mark)));
  }

  #describe(code: number, entry: number): void {
    const character = String.fromCodePoint(code);
    let classes = this.#read('KNOWN');
    for (const [bit, members] of this.#classes) if (isAmong(character, members)) classes |= bit;
    const lower = character.toLowerCase();
    const folded = this.splitting.ignoresCase && lower.length === character.length ? lower : character;
    this.#memory.view(Uint32Array, entry, 2).set([classes, folded.codePointAt(0) as number]);
  }
}
