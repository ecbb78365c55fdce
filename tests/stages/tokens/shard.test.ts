import { test } from 'uvu';
import * as assert from 'uvu/assert';
import enginePhases from '../../../engine/task/engine-phases.js';
import { MOST_PIECES } from '../../../engine/task/parts.js';
import { batchFromRows } from '../../../lib/arrow/batches.js';
import { SHARD_BYTES } from '../../../lib/arrow/shard-size.js';
import { concatBatches } from '../../../lib/arrow/take.js';
import { sequences } from '../../../schemas/corpus.js';
import shard from '../../../stages/tokens/shard.js';

const ROWS = 100;
const HELD_OUT = 10;
const filled = [0, 1, 2].map((part) => {
  const rowAt = (row: number) => ({ id: `${part}:${row}`, split: row < HELD_OUT ? 'validation' : 'train', ids: [row] });
  const rows = Array.from({ length: ROWS }, (_, row) => rowAt(row));
  return { rows: ROWS, bytes: SHARD_BYTES, batch: batchFromRows(sequences, rows) };
});

/** Runs the stage's flow in memory, where a shard or a piece is its batch. An empty shard costs nothing there. */
async function shuffled(shards) {
  let routes = 0;
  async function map(phase, inputs, params) {
    const [emitted, sent] = [[], {}];
    const task = {
      params,
      send: (batch, channel = '') => Object.assign(sent, { [channel]: [...(sent[channel] ?? []), { batch }] }),
      emit: (batch, folder) => emitted.push({ folder, ids: batch.toArray().map(({ id }) => id) }),
    };
    for (const input of inputs.filter(({ rows }) => rows !== 0))
      await phase(concatBatches([input].flat().map(({ batch }) => batch)), task);
    return { shards: emitted, sent: (channel = '') => sent[channel] ?? [] };
  }
  async function route(pieces, count) {
    routes++;
    const { sent } = await map(enginePhases.phases.scatter, [pieces], { column: 'to', low: 0, width: 1, isLast: true });
    return Array.from({ length: count }, (_, to) => sent(String(to)));
  }
  const input = { shards, meta: { validationSequences: HELD_OUT * filled.length } };
  const result = await shard.flow({ input, inputs: [input], params: { seed: 1 }, map, route });
  return { routes, shards: result.shards };
}

test('a corpus of too many shards for a piece from each to each is routed, and comes out the same', async () => {
  const direct = await shuffled(filled);
  const routed = await shuffled([...filled, ...Array(MOST_PIECES).fill({ rows: 0, bytes: 0 })]);
  assert.equal([direct.routes, routed.routes], [0, 1]);
  assert.equal(routed.shards, direct.shards);
  assert.equal(
    direct.shards.map(({ folder }) => folder),
    ['train', 'train', 'train', 'validation'],
  );
  assert.is(new Set(direct.shards.flatMap(({ ids }) => ids)).size, ROWS * filled.length);
});

test.run();
