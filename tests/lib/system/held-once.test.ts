import { once } from 'node:events';
import { MessageChannel } from 'node:worker_threads';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { askKeeperAt, heldOnce, Keeper } from '../../../lib/system/held-once.js';

test('one task loads a value and the others get it, unless that task ends without it', async () => {
  const keeper = new Keeper();
  let loads = 0;
  const ask = (load) => {
    const { port1, port2 } = new MessageChannel();
    keeper.serve(port1);
    askKeeperAt(port2);
    return heldOnce('model', load).finally(async () => {
      port2.close();
      await once(port1, 'close');
    });
  };
  const load = async () => new Int32Array(new SharedArrayBuffer(4)).fill(++loads);
  const failed = ask(() => Promise.reject(new Error('unreadable'))).catch(String);
  const [first, second] = await Promise.all([ask(load), ask(load)]);
  assert.match(await failed, 'unreadable');
  first[0] += 10;
  assert.equal([loads, second[0]], [1, 11]);
  keeper.keepOnly(() => false);
  assert.is((await ask(load))[0], 2);
});

test.run();
