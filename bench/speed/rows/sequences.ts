import type { Row } from '../harness.js';
import { CAMEMBERT_TOKENIZER, frenchDocuments } from '../inputs.js';
import { againstFirstRelease } from '../release.js';

/** From the tokens of the French text to training shards. */

export const position = 7;

export default async function* rows(): AsyncIterable<Row> {
  const stages = {
    french: frenchDocuments(),
    tokens: { use: 'tokenize', from: 'french', tokenizer: CAMEMBERT_TOKENIZER },
    packed: { use: 'pack', from: 'tokens' },
    masked: { use: 'mask', from: 'packed' },
    shards: { use: 'shard', from: 'masked' },
  };
  yield {
    name: '`pack`, `mask` and `shard`',
    target: 2,
    ...againstFirstRelease(stages, { prepared: 'tokens', timed: 'shards' }, (_, sequences) => ({ sequences })),
    // Other documents are held out, so a few sequences end elsewhere.
    tolerance: { sequences: 0.005 },
  };
}
