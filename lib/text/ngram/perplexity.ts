import { NumberBuilder } from '../../arrow/builders.js';
import type { TextColumn } from '../../arrow/columns.js';
import { DataError } from '../../errors.js';
import { type Arpa, idOf, readArpa } from '../../formats/arpa-reader.js';
import { lineEnd } from '../lines.js';
import { loadTokenizer, type Tokenizer, type TokenizerFile } from '../tokenizer/index.js';
import { WORD_MARK } from '../tokenizer/unigram.js';
import { ABSENT, SPACE } from '../tokenizer/word-table.js';

/** Perplexity as CCNet has it (cc_net, perplexity.py): per token, with the end of each sentence counted as one. */

/** A model over pieces has many more words than this that start with ▁, and one over words has far fewer. */
const MARKED_SHARE = 0.2;
const LEAST_PIECE_SHARE = 0.9;

export class Scorer {
  readonly #sentence = new NumberBuilder(Int32Array);
  /** The model's word for each of the tokenizer's ids. */
  readonly #wordOf: Int32Array;

  /** Without a tokenizer, the words are what lies between spaces, tabs and other ASCII controls. */
  constructor(
    private readonly arpa: Arpa,
    private readonly tokenizer?: Tokenizer,
  ) {
    this.#wordOf = Int32Array.from({ length: tokenizer?.size ?? 0 }, (_, id) =>
      tokenizer?.isSpecial(id) ? arpa.unknown : (idOf(arpa.words, tokenizer?.piece(id) ?? '') ?? arpa.unknown),
    );
  }

  /** Why the model's words cannot be the tokens that it will be given, if so. */
  get mismatch(): string | undefined {
    const { words } = this.arpa;
    if (this.tokenizer) {
      // <unk> is among the words found, and <s> and </s> are not.
      const isOverPieces = new Set(this.#wordOf).size + 2 >= LEAST_PIECE_SHARE * words.size;
      return isOverPieces ? undefined : 'its words are not the pieces of this tokenizer';
    }
    let marked = 0;
    words.forEach((bytes, start, end) => {
      if (Buffer.from(bytes.subarray(start, end)).indexOf(WORD_MARK) === 0) marked++;
    });
    return marked > MARKED_SHARE * words.size ? 'its words are pieces, so it needs its "tokenizer"' : undefined;
  }

  /** The base-10 log probability of a line, with its end, and how many tokens that is over. */
  scoreLine(bytes: Uint8Array, start: number, end: number): { score: number; tokens: number } {
    const sentence = this.#sentence;
    sentence.length = 0;
    sentence.push(this.arpa.start);
    if (this.tokenizer) {
      this.tokenizer.encodeInto(bytes, start, end, sentence);
      const { values, length } = sentence;
      for (let at = 1; at < length; at++) values[at] = this.#wordOf[values[at]];
    } else {
      this.#appendWords(bytes, start, end);
    }
    sentence.push(this.arpa.end);
    return { score: this.arpa.model.score(sentence.values, sentence.length), tokens: sentence.length - 1 };
  }

  /** For each document, to one decimal. */
  perplexities({ values, offsets }: TextColumn): Float64Array {
    return new Float64Array(offsets.length - 1).map((_, row) => {
      let total = 0;
      let count = 0;
      for (let start = offsets[row]; start <= offsets[row + 1]; ) {
        const end = lineEnd(values, start, offsets[row + 1]);
        const { score, tokens } = this.scoreLine(values, start, end);
        total += score;
        count += tokens;
        start = end + 1;
      }
      return Math.round(10 * 10 ** (-total / count)) / 10;
    });
  }

  #appendWords(bytes: Uint8Array, start: number, end: number): void {
    const { words, unknown } = this.arpa;
    for (let at = start; at < end; at++) {
      const first = at;
      while (at < end && bytes[at] > SPACE) at++;
      if (at === first) continue;
      const found = words.find(bytes, first, at);
      this.#sentence.push(found === ABSENT ? unknown : words.entries.values[found + 1]);
    }
  }
}

export async function readScorer(model: TokenizerFile, tokenizer?: TokenizerFile): Promise<Scorer> {
  const encoder = tokenizer && (await loadTokenizer(tokenizer));
  const scorer = new Scorer(await readArpa(model), encoder);
  const { mismatch } = scorer;
  if (mismatch) throw new DataError(`${model.name}: ${mismatch}`);
  return scorer;
}

let last: { key: string; scorer: Promise<Scorer> } | undefined;

/** The same, read once for all the tasks of a worker. Models are large, so only the last one is kept. */
export function loadScorer(model: TokenizerFile, tokenizer?: TokenizerFile): Promise<Scorer> {
  const key = `${model.sha256} ${tokenizer?.sha256}`;
  if (last?.key !== key) last = { key, scorer: readScorer(model, tokenizer) };
  return last.scorer;
}
