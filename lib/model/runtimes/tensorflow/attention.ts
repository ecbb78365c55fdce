import { gatherRows } from './layers.js';
import { type Tensor, tf } from './library.js';
import { INT32, rawOp } from './raw.js';

/** Attention as matrix products, over rows of queries that each have a row of keys. */

/** Added to the score of a token that must not be seen. Its exponential is exactly 0. */
const UNSEEN = -1e9;
/** Smaller blocks waste fewer scores, and larger ones make better use of a matrix product. */
const BLOCK = { smallest: 16, largest: 64 };
/** Blocks copy their keys, which pays only if a row is this many times as long as the keys of one. */
const LEAST_SAVING = 3;
/** The scores of a long row would take gigabytes at once. */
const MOST_QUERIES = 1024;

export interface AttentionLayout {
  /** What to add to the scores: [rows, 1, queries, keys]. */
  readonly mask: Tensor;
  /** The token at each query and at each key, if the rows are blocks. */
  readonly blocks?: { readonly queries: Tensor; readonly keys: Tensor };
}

function penalty(isUnseen: Tensor): Tensor {
  return tf.mul(tf.cast(isUnseen, 'float32'), UNSEEN);
}

/** `queries` is [rows, queries] and `keys` is [rows, keys], both with the number of each token's sequence. */
function apart(queries: Tensor, keys: Tensor): Tensor {
  const [rows] = queries.shape;
  return penalty(tf.notEqual(tf.reshape(queries, [rows, 1, -1, 1]), tf.reshape(keys, [rows, 1, 1, -1])));
}

function tooFar(queries: number, keys: number, firstKey: number, reach: number): Tensor {
  const places = (count: number, first: number): Tensor =>
    tf.tensor1d(Float32Array.from({ length: count }, (_, at) => first + at));
  return penalty(tf.greater(tf.abs(tf.sub(tf.reshape(places(queries, 0), [-1, 1]), places(keys, firstKey))), reach));
}

/** All the tokens end to end, in blocks. A block is given the keys within `reach` of it, and a mask for the rest. */
function inBlocks(segments: Tensor, block: number, reach: number): AttentionLayout {
  const [tokens, length] = [segments.size, segments.shape[1] as number];
  const count = Math.ceil(tokens / block);
  const span = block + 2 * reach;
  const side = (size: number, first: number): { indices: Tensor; owners: Tensor } => {
    const wanted = Int32Array.from(
      { length: count * size },
      (_, at) => Math.floor(at / size) * block + first + (at % size),
    );
    const found = wanted.map((token) => Math.max(0, Math.min(token, tokens - 1)));
    const indices = tf.tensor2d(found, [count, size], 'int32');
    const types = { Tparams: INT32, Tindices: INT32, Taxis: INT32 };
    const numbers = rawOp('GatherV2', [tf.reshape(segments, [-1]), indices, tf.scalar(0, 'int32')], types);
    // Two rows may use the same number, and a place beyond either end belongs to no sequence.
    const offsets = wanted.map((token, at) => (token === found[at] ? Math.floor(token / length) : -1) * (tokens + 1));
    return { indices, owners: tf.add(numbers, tf.tensor2d(offsets, [count, size], 'int32')) };
  };
  const [queries, keys] = [side(block, 0), side(span, -reach)];
  return {
    mask: tf.add(apart(queries.owners, keys.owners), tooFar(block, span, -reach, reach)),
    blocks: { queries: queries.indices, keys: keys.indices },
  };
}

export function attentionLayout(segments: Tensor, reach?: number): AttentionLayout {
  const length = segments.shape[1] as number;
  if (reach === undefined || reach >= length - 1) return { mask: apart(segments, segments) };
  const block = Math.min(Math.max(reach, BLOCK.smallest), BLOCK.largest);
  if (length >= LEAST_SAVING * (block + 2 * reach)) return inBlocks(segments, block, reach);
  return { mask: tf.add(apart(segments, segments), tooFar(length, length, 0, reach)) };
}

export function attention(
  operands: readonly Tensor[],
  { mask, blocks }: AttentionLayout,
  heads: number,
  dropout: (weights: Tensor) => Tensor,
): Tensor {
  const [rows, , length] = mask.shape as number[];
  const [tokens, hidden] = operands[0].shape as number[];
  const width = hidden / heads;
  const [queries, keys, values] = operands
    .map((operand, at) => (blocks ? gatherRows(operand, at === 0 ? blocks.queries : blocks.keys) : operand))
    .map((operand) => tf.transpose(tf.reshape(operand, [rows, -1, heads, width]), [0, 2, 1, 3]));
  const parts = Array.from({ length: Math.ceil(length / MOST_QUERIES) }, (_, part) => {
    const first = part * MOST_QUERIES;
    const cut = (all: Tensor): Tensor =>
      length > MOST_QUERIES
        ? tf.slice(all, [0, 0, first, 0], [-1, -1, Math.min(MOST_QUERIES, length - first), -1])
        : all;
    const scores = tf.matMul(tf.mul(cut(queries), 1 / Math.sqrt(width)), keys, false, true);
    return tf.matMul(dropout(tf.softmax(tf.add(scores, cut(mask)))), values);
  });
  const attended = tf.reshape(tf.transpose(parts.length > 1 ? tf.concat(parts, 2) : parts[0], [0, 2, 1, 3]), [
    -1,
    hidden,
  ]);
  return rows * length > tokens ? tf.slice(attended, [0, 0], [tokens, hidden]) : attended;
}
