import type { Random } from '../../algorithms/random.js';
import { at, concat, equal, reshape, toFloat } from '../graph/ops.js';
import type { Inputs, Scope } from '../graph/scope.js';
import { ANY, type Tensor } from '../graph/tensor.js';
import type { Feed } from '../runtimes/session.js';
import type { FreshWeights } from '../weights.js';
import { lstmLayer, lstmWeights } from './lstm.js';
import type { Grid, Placed } from './packing.js';

/** What a recurrent network reads of a word: its frozen vector, a learned embedding, and two LSTMs over its spelling. */

export interface EmbeddedSentence {
  readonly words: readonly string[];
  /** The vectors of its words, end to end. */
  readonly vectors: Float32Array;
}

/** The first rows of the word table. In the table of characters, `GAP` pads short words. */
const [GAP, UNKNOWN, ROOT] = [0, 1, 2];
const RESERVED_ROWS = 3;
const WORD_DROPOUT = 0.2;
const EMBEDDING_DEVIATION = 0.1;
/** One LSTM reads so many characters up to a word's end, and the other back to its start. */
const SPELLING = 10;
const SIDES = ['ending', 'beginning'] as const;

function numbered(items: readonly string[]): Map<string, number> {
  return new Map([...new Set(items)].map((item, index) => [item, RESERVED_ROWS + index]));
}

export class WordInputs {
  readonly width: number;
  readonly weights: FreshWeights;
  readonly #vectorWidth: number;
  readonly #words: Map<string, number>;
  readonly #characters: Map<string, number>;

  constructor(
    private readonly sentences: readonly EmbeddedSentence[],
    knownWords: readonly string[],
    hidden: number,
  ) {
    const units = Math.ceil(hidden / 4);
    this.#vectorWidth = sentences[0].vectors.length / sentences[0].words.length;
    this.#words = numbered(knownWords);
    this.#characters = numbered([...this.#words.keys()].flatMap((word) => [...word]));
    this.width = this.#vectorWidth + hidden + SIDES.length * units;
    this.weights = {
      words: { shape: [RESERVED_ROWS + this.#words.size, hidden], deviation: EMBEDDING_DEVIATION, update: 'rows' },
      characters: { shape: [RESERVED_ROWS + this.#characters.size, units], deviation: 1 },
      ...Object.assign({}, ...SIDES.map((side) => lstmWeights(side, units, units))),
    };
  }

  inputs({ rows, length }: Grid): Inputs {
    const slots = rows * length;
    const spelling = { shape: [SPELLING, slots], type: 'int32' } as const;
    const vectors = { shape: [slots, this.#vectorWidth], type: 'float32' } as const;
    return { words: { shape: [slots], type: 'int32' }, vectors, ending: spelling, beginning: spelling };
  }

  feed(windows: readonly Placed[], { rows, length }: Grid, noise?: Random): Feed {
    const slots = rows * length;
    const width = this.#vectorWidth;
    const words = new Int32Array(slots).fill(GAP);
    const vectors = new Float32Array(slots * width);
    const [ending, beginning] = SIDES.map(() => new Int32Array(SPELLING * slots).fill(GAP));
    for (const { sentence, firstWord, bounds, slot: opening } of windows) {
      const source = this.sentences[sentence];
      const end = firstWord + bounds.length - 1;
      words[opening] = ROOT;
      vectors.set(source.vectors.subarray(firstWord * width, end * width), (opening + 1) * width);
      source.words.slice(firstWord, end).forEach((word, index) => {
        const slot = opening + 1 + index;
        const isDropped = noise !== undefined && noise.float() < WORD_DROPOUT;
        words[slot] = isDropped ? UNKNOWN : (this.#words.get(word) ?? UNKNOWN);
        const characters = Array.from(word, (character) => this.#characters.get(character) ?? UNKNOWN);
        for (let depth = 0; depth < Math.min(SPELLING, characters.length); depth++) {
          const place = (SPELLING - 1 - depth) * slots + slot;
          ending[place] = characters[characters.length - 1 - depth];
          beginning[place] = characters[depth];
        }
      });
    }
    return { words, vectors, ending, beginning };
  }

  /** A row for each slot. */
  features(scope: Scope): Tensor {
    const spellings = SIDES.map((side) =>
      at(lstmLayer(scope, side, scope.lookUp('characters', scope.input(side))), SPELLING - 1),
    );
    return concat([scope.input('vectors'), scope.lookUp('words', scope.input('words')), ...spellings], 1);
  }

  /** A column with 1 at each slot that lies between sentences. */
  gaps(scope: Scope): Tensor {
    return reshape(toFloat(equal(scope.input('words'), GAP)), [ANY, 1]);
  }
}
