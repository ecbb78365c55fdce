/** A source ends a shard once it holds this much text. It bounds the memory of every later task. */
export const SHARD_BYTES = 16_000_000;
