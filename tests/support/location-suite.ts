import { randomBytes } from 'node:crypto';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { below, LocationError, locationOf, readWhole, type Trouble } from '../../lib/io/locations/index.js';

type Files = Record<string, Uint8Array>;

export interface Kind {
  /** Gives the address of a new folder that holds these files. */
  serve(files: Files): Promise<string>;
  /** Changes a file behind the reader's back. */
  replace(folder: string, name: string, content: Uint8Array): Promise<unknown> | unknown;
  lists: boolean;
  writes: boolean;
}

export async function troubleOf(work: Promise<unknown>, trouble: Trouble, ...parts: (string | RegExp)[]) {
  const error = await work.then(
    () => undefined,
    (thrown) => thrown,
  );
  assert.instance(error, LocationError, `expected a LocationError, got ${error}`);
  assert.is(error.trouble, trouble, error.message);
  for (const part of parts) assert.match(error.message, part, error.message);
  return error.message as string;
}

async function all<Item>(items: AsyncIterable<Item>) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

/** What every kind of location must do. */
export function locationSuite(name: string, kind: Kind) {
  const test = suite(name);
  const large = randomBytes(700_000);
  const files = { 'a.bin': large, empty: Buffer.alloc(0), 'sub/été à+b&c.txt': Buffer.from('brie'), 'sub-2/b': large };
  const open = async (content: Files = files) => {
    const folder = await kind.serve(content);
    return { folder, location: await locationOf(folder), at: (file: string) => below(folder, file) };
  };

  test('files are read whole and by ranges, whatever their names', async () => {
    const { location, at } = await open();
    for (const [file, content] of Object.entries(files)) {
      assert.is((await location.stat(at(file)))?.size, content.length, file);
      assert.ok(content.equals(await readWhole(location, at(file))), file);
    }
    for (const [start, end] of [
      [0, 1],
      [5, 300_000],
      [699_999, 700_000],
      [699_000, 800_000],
      [7, 7],
      [700_000, 700_001],
    ]) {
      assert.ok(
        large.subarray(start, end).equals(await readWhole(location, at('a.bin'), { range: { start, end } })),
        `${start}`,
      );
    }
  });

  test('a missing file is told from other failures', async () => {
    const { location, at } = await open();
    assert.is(await location.stat(at('none')), undefined);
    await troubleOf(readWhole(location, at('none')), 'missing', '/none');
  });

  test('a change gives a new version, and fails a read of the old one', async () => {
    const { folder, location, at } = await open();
    const { version } = (await location.stat(at('a.bin'))) ?? assert.unreachable();
    assert.is((await location.stat(at('a.bin')))?.version, version);
    assert.is((await readWhole(location, at('a.bin'), { version })).length, large.length);
    await kind.replace(folder, 'a.bin', randomBytes(large.length));
    assert.is.not((await location.stat(at('a.bin')))?.version, version);
    await troubleOf(readWhole(location, at('a.bin'), { version }), 'changed', 'a.bin');
    await troubleOf(readWhole(location, at('a.bin'), { version, range: { start: 4, end: 8 } }), 'changed', 'a.bin');
  });

  test('a listing has each file below the folder, as stat gives it', async () => {
    const { folder, location, at } = await open();
    if (!kind.lists) return void (await troubleOf(all(location.list(folder)), 'refused', 'cannot be listed'));
    const names = async (root: string, startingWith?: string) =>
      (await all(location.list(root, { startingWith }))).map((entry) => entry.name).sort();
    assert.equal(await names(folder), Object.keys(files).sort());
    assert.equal(await names(at('sub')), ['été à+b&c.txt']);
    assert.equal(await names(folder, 'sub/é'), ['sub/été à+b&c.txt']);
    assert.equal(await names(at('none')), []);
    for (const { address, size, version } of await all(location.list(folder))) {
      const entry = await location.stat(address);
      assert.equal([size, version], [entry?.size, entry?.version]);
    }
  });

  test('a listing goes past 1,000 files', async () => {
    if (!kind.lists) return;
    const many = Array.from({ length: 1001 }, (_, index) => `many/${index}`);
    const { folder, location } = await open(Object.fromEntries(many.map((file) => [file, Buffer.alloc(0)])));
    assert.equal((await all(location.list(folder))).map((entry) => entry.name).sort(), many.sort());
  });

  test('a write is whole or absent, and files can be removed', async () => {
    const { folder, location, at } = await open({ old: large });
    if (!kind.writes) return void (await troubleOf(location.write(at('new'), large), 'refused', 'can only be read'));
    async function* stream(fails: boolean) {
      yield* [large.subarray(0, 9), large.subarray(9)];
      if (fails) throw new Error('the source broke');
    }
    for (const [file, content] of [
      ['deep/bytes', large],
      ['stream', stream(false)],
    ] as const) {
      assert.is(await location.write(at(file), content), (await location.stat(at(file)))?.version);
    }
    for (const file of ['old', 'never']) {
      assert.is(await location.write(at(file), stream(true)).catch((error) => error.message), 'the source broke');
    }
    const left = await all(location.list(folder));
    assert.equal(left.map((entry) => entry.name).sort(), ['deep/bytes', 'old', 'stream']);
    for (const { address } of left) assert.ok(large.equals(await readWhole(location, address)));
    await location.remove([at('old'), at('stream'), at('never')]);
    assert.equal(
      (await all(location.list(folder))).map((entry) => entry.name),
      ['deep/bytes'],
    );
  });

  test.run();
}
