import { sha256 } from '../../algorithms/hashing.js';
import { Random } from '../../algorithms/random.js';
import { rowOf } from '../../arrow/columns.js';
import type { Vocabulary } from '../../text/masking.js';
import { type Document, Packer } from '../../text/packing.js';
import type { Example } from '../pretraining/examples.js';

/** The masks on which a model's loss is measured. They follow from a document's tokens and the seed, and nothing else. */

export const MASKED_SHARE = 0.15;

export interface Questions {
  /** Equal for two documents only if they have the same tokens and the same masks. */
  readonly hash: string;
  readonly examples: readonly Example[];
}

/** For each token that may be masked, whether it is. A document that has any such token gets at least one mask. */
function drawMasks(candidates: number, random: Random): Uint8Array {
  const count = Math.max(1, Math.round(MASKED_SHARE * candidates));
  return random.shuffle(new Uint8Array(candidates).fill(1, 0, count));
}

/**
 * The whole document, in sequences of the form that `pack` trains on. Every masked token becomes <mask>, since a token
 * that is left in view, as some are in training, asks no question.
 */
export function questionsOf(
  { ids, lineEnds }: Document,
  vocabulary: Vocabulary,
  length: number,
  seed: number,
): Questions {
  const { isSpecial, mask } = vocabulary;
  const tokens = Buffer.from(ids.buffer, ids.byteOffset, ids.byteLength);
  const isMasked = drawMasks(ids.filter((id) => !isSpecial[id]).length, new Random(seed, tokens));
  const packer = new Packer({ length, fill: 'words' }, vocabulary);
  packer.addDocument(new Uint8Array(), ids, lineEnds);
  packer.close();
  const sequences = packer.sequences.toColumn();
  let candidate = 0;
  const examples = Array.from({ length: packer.sequences.rows }, (_, row): Example => {
    const sequence = rowOf(sequences, row);
    const positions = [...sequence.keys()].filter((at) => !isSpecial[sequence[at]] && isMasked[candidate++]);
    return { ids: sequence, positions, replacements: positions.map(() => mask) };
  });
  return {
    hash: sha256(Buffer.concat([tokens, isMasked])),
    examples: examples.filter(({ positions }) => positions.length > 0),
  };
}
