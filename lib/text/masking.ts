import type { Random } from '../algorithms/random.js';

/**
 * RoBERTa's masks, after fairseq's MaskTokensDataset: 15% of the units, rounded at random, of which 80% become
 * <mask>, 10% a random piece and 10% stay. Unlike fairseq, special tokens are never picked and never drawn.
 */

export interface MaskSettings {
  readonly unit: 'subword' | 'word';
  readonly rate: number;
  readonly seed: number;
}

/** What masking and packing need to know of a tokenizer. The two tables have an entry, 0 or 1, for each id. */
export interface Vocabulary {
  readonly size: number;
  readonly bos: number;
  readonly eos: number;
  readonly pad: number;
  readonly unk: number;
  readonly mask: number;
  /** <unk> is special too. */
  readonly isSpecial: Uint8Array;
  readonly startsWord: Uint8Array;
}

export interface Masks {
  /** Ascending. */
  readonly positions: number[];
  readonly replacements: number[];
}

const MASKED_SHARE = 0.8;
const RANDOM_SHARE = 0.1;

/** Where the units of the sequence in hand start and end. */
const units = { starts: new Int32Array(0), ends: new Int32Array(0) };

/** Fills `units`, and gives their number. An <unk> inside a word leaves it one word. */
function findUnits(ids: Int32Array, unit: MaskSettings['unit'], { isSpecial, startsWord, unk }: Vocabulary): number {
  if (units.starts.length <= ids.length)
    Object.assign(units, { starts: new Int32Array(2 * ids.length + 1), ends: new Int32Array(2 * ids.length + 1) });
  const { starts, ends } = units;
  const joinsPieces = Number(unit === 'word');
  let count = 0;
  let isInWord = 0;
  for (let at = 0; at < ids.length; at++) {
    const id = ids[at];
    if (isSpecial[id]) {
      if (id !== unk) isInWord = 0;
      continue;
    }
    // Whether a piece begins a unit cannot be predicted, so nothing branches on that.
    starts[count] = at;
    count += 1 - (isInWord & ~startsWord[id]);
    ends[count - 1] = at + 1;
    isInWord = joinsPieces;
  }
  return count;
}

function randomPiece(vocabulary: Vocabulary, random: Random): number {
  for (;;) {
    const id = random.below(vocabulary.size);
    if (!vocabulary.isSpecial[id]) return id;
  }
}

/** The masks of one sequence in one epoch, counted from 0. `random` is reseeded, so any will do. */
export function drawMasks(
  sequence: { id: Uint8Array; ids: Int32Array },
  epoch: number,
  settings: MaskSettings,
  vocabulary: Vocabulary,
  random: Random,
): Masks {
  const { ids } = sequence;
  random.reseed(settings.seed, epoch, sequence.id);
  const count = findUnits(ids, settings.unit, vocabulary);
  const { starts, ends } = units;
  const masks: Masks = { positions: [], replacements: [] };
  let wanted = Math.floor(settings.rate * count + random.float());
  for (let unit = 0; wanted > 0; unit++) {
    // Selection sampling: every subset is equally likely, and positions come out in order.
    if (random.below(count - unit) >= wanted) continue;
    wanted--;
    const fate = random.float();
    for (let at = starts[unit]; at < ends[unit]; at++) {
      if (vocabulary.isSpecial[ids[at]]) continue;
      masks.positions.push(at);
      if (fate < MASKED_SHARE) masks.replacements.push(vocabulary.mask);
      else if (fate < MASKED_SHARE + RANDOM_SHARE) masks.replacements.push(randomPiece(vocabulary, random));
      else masks.replacements.push(ids[at]);
    }
  }
  return masks;
}
