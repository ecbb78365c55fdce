import { ListBuilder } from '../../arrow/builders.js';
import type { TextColumn } from '../../arrow/columns.js';
import { DataError } from '../../messages/errors.js';
import { isBlank, lineEnd } from '../lines.js';
import { loadTokenizer, type Tokenizer, type TokenizerFile } from '../tokenizer/index.js';
import { WORD_MARK } from '../tokenizer/unigram.js';
import { loadModel } from './load.js';
import { asBytes, type NgramModel } from './model.js';
import { Vocabulary } from './vocabulary.js';

/** Perplexity as CCNet has it (cc_net, perplexity.py): per token, with the end of each sentence counted as one. */

/** A model over pieces has many more words than this that start with ▁, and one over words has far fewer. */
const MARKED_SHARE = 0.2;
const LEAST_PIECE_SHARE = 0.9;
/** How many tokens are scored together. More would push the frequent n-grams out of the cache. */
const BATCH_TOKENS = 2048;

export class Scorer {
  /** The model's word for each of the tokenizer's ids. */
  readonly #wordOf: Int32Array;
  #vocabulary?: Vocabulary;

  /** Without a tokenizer, the words are what lies between spaces, tabs and other ASCII controls. */
  constructor(
    readonly model: NgramModel,
    private readonly tokenizer?: Tokenizer,
  ) {
    const { words, unknown } = model.lexicon;
    const ids = new Map(tokenizer ? words.flatMap((word, id) => (word ? [[word, id] as const] : [])) : []);
    this.#wordOf = Int32Array.from({ length: tokenizer?.size ?? 0 }, (_, id) =>
      tokenizer?.isSpecial(id) ? unknown : (ids.get(asBytes(tokenizer?.piece(id) ?? '')) ?? unknown),
    );
  }

  /** Why the model's words cannot be the tokens that it will be given, if so. */
  get mismatch(): string | undefined {
    const words = this.model.lexicon.words.filter(Boolean);
    if (this.tokenizer) {
      // <unk> is among the words found, and <s> and </s> are not.
      const isOverPieces = new Set(this.#wordOf).size + 2 >= LEAST_PIECE_SHARE * words.length;
      return isOverPieces ? undefined : 'its words are not the pieces of this tokenizer';
    }
    const mark = asBytes(WORD_MARK);
    const marked = words.filter((word) => word.startsWith(mark)).length;
    return marked > MARKED_SHARE * words.length ? 'its words are pieces, so it needs its "tokenizer"' : undefined;
  }

  /** For each document: the base-10 log probability of its lines, with their ends, and how many tokens that is over. */
  score({ values, offsets }: TextColumn): { scores: Float64Array; tokens: Int32Array } {
    const scores = new Float64Array(offsets.length - 1);
    const tokens = new Int32Array(scores.length);
    const sentences = new ListBuilder(Int32Array);
    let rows: number[] = [];
    const scoreBatch = (): void => {
      for (const [index, score] of this.model.score(sentences.toColumn()).entries()) scores[rows[index]] += score;
      sentences.clear();
      rows = [];
    };
    for (let row = 0; row < scores.length; row++) {
      for (let start = offsets[row], end = start; start <= offsets[row + 1]; start = end + 1) {
        end = lineEnd(values, start, offsets[row + 1]);
        const hasWords = !isBlank(values, start, end);
        // A blank line is no sentence, unless it is all that the text has.
        if (!hasWords && (tokens[row] > 0 || end < offsets[row + 1])) continue;
        sentences.push(this.model.lexicon.start);
        const wordsEnd = hasWords ? end : start;
        if (this.tokenizer) this.#appendPieces(this.tokenizer, values, start, wordsEnd, sentences);
        else this.#appendWords(values, start, wordsEnd, sentences);
        tokens[row] += sentences.rowLength;
        sentences.push(this.model.lexicon.end);
        sentences.endRow();
        rows.push(row);
        if (sentences.length >= BATCH_TOKENS) scoreBatch();
      }
    }
    scoreBatch();
    return { scores, tokens };
  }

  /** For each document, to one decimal. */
  perplexities(texts: TextColumn): Float64Array {
    const { scores, tokens } = this.score(texts);
    return scores.map((score, row) => Math.round(10 * 10 ** (-score / tokens[row])) / 10);
  }

  #appendPieces(
    tokenizer: Tokenizer,
    bytes: Uint8Array,
    start: number,
    end: number,
    ids: ListBuilder<Int32Array>,
  ): void {
    const first = ids.length;
    tokenizer.encodeInto(bytes, start, end, ids);
    const { values, length } = ids;
    for (let at = first; at < length; at++) values[at] = this.#wordOf[values[at]];
  }

  #appendWords(bytes: Uint8Array, start: number, end: number, ids: ListBuilder<Int32Array>): void {
    this.#vocabulary ??= new Vocabulary(this.model.lexicon);
    this.#vocabulary.encodeInto(bytes, start, end, ids);
  }
}

export async function readScorer(model: TokenizerFile, tokenizer?: TokenizerFile): Promise<Scorer> {
  const encoder = tokenizer && (await loadTokenizer(tokenizer));
  const scorer = new Scorer(await loadModel(model), encoder);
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
