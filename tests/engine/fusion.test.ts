import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../support/project.js';

/** Its flow looks at the store once the stage above has ended, and its fused phase has run. */
const peeking = (readsOnce: boolean) => `
import { readdirSync, writeFileSync } from 'node:fs';
const map = () => {};
export default {
  name: 'peek', input: 'documents', output: 'documents', keepsRows: false,
  phases: { map }, fuses: 'map', readsOnce: ${readsOnce},
  async flow({ input, params, map: mapShards }) {
    await mapShards(map, input.shards, params);
    const paths = readdirSync('artifacts', { recursive: true });
    writeFileSync('stored.txt', String(paths.filter((path) => /^objects.*parquet$/.test(path)).length));
    return { shards: [] };
  },
};`;

test('an input with store: false reaches the disk only for a flow that may read it again', async () => {
  const stages = { texts: { use: 'read', files: 'a.txt', store: false }, peek: { use: './peek.js', from: 'texts' } };
  for (const [readsOnce, stored] of [
    [true, '0'],
    [false, '1'],
  ]) {
    const project = new Project(stages, { 'a.txt': 'brie\n', 'peek.js': peeking(readsOnce) });
    await project.run();
    assert.is(project.read('stored.txt'), stored);
  }
});

test.run();
