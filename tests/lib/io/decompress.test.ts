import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../../lib/algorithms/random.js';
import { readBytes } from '../../../lib/io/bytes.js';
import { findStreamStart } from '../../../lib/io/bzip2.js';
import { Damage } from '../../../lib/io/damage.js';
import { decompress } from '../../../lib/io/decompress.js';
import { bytesOf, failureOf, inChunks } from '../../support/reading.js';

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

const FIRST = `${Array.from({ length: 60 }, (_, index) => index + 1).join(' ')}\n`.repeat(1500);
const TEXT = `${FIRST}fin\n`;
const FILES = {
  gzip: Buffer.concat([gzipSync(FIRST), gzipSync('fin\n')]),
  zstd: readFileSync(fixture('two.zst')),
  bzip2: readFileSync(fixture('two.bz2')),
  xz: readFileSync(fixture('two.xz')),
};
const LONGEST_MAGIC = 6;

async function unpack(bytes: Uint8Array, chunkSize?: number) {
  return (await bytesOf(decompress(inChunks(bytes, chunkSize)))).toString();
}

for (const [codec, file] of Object.entries(FILES)) {
  const secondStart = file.lastIndexOf(file.subarray(0, 3));

  test(`${codec}: every stream is read, however the bytes arrive`, async () => {
    for (const size of [1, 7, file.length]) assert.ok((await unpack(file, size)) === TEXT);
  });

  test(`${codec}: a cut anywhere but between streams is reported with its offset`, async () => {
    const cuts = fc.integer({ min: LONGEST_MAGIC, max: file.length - 1 }).filter((cut) => cut !== secondStart);
    const examples = [secondStart - 1, secondStart + 1, secondStart + 5, file.length - 4, file.length - 1];
    const property = fc.asyncProperty(cuts, async (cut) => {
      const error = await failureOf(unpack(file.subarray(0, cut)));
      assert.instance(error, Damage);
      assert.match(error.message, `byte ${cut}: the file is truncated: its ${codec} data`);
    });
    await fc.assert(property, { seed: 1, numRuns: 30, examples: examples.map((cut): [number] => [cut]) });
  });

  test(`${codec}: a flipped bit never changes the text unnoticed`, async () => {
    const places = fc.integer({ min: LONGEST_MAGIC, max: file.length - 1 });
    const property = fc.asyncProperty(places, fc.nat(7), async (at, bit) => {
      const flipped = Buffer.from(file);
      flipped[at] ^= 1 << bit;
      const result = await unpack(flipped).catch((error) => error);
      assert.ok(result instanceof Damage || result === TEXT);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test(`${codec}: bytes after the last stream are not ignored`, async () => {
    assert.instance(await failureOf(unpack(Buffer.concat([file, Buffer.from('more text, appended')]))), Damage);
  });
}

test('zeros where a gzip member should be, as an unfinished parallel download leaves, are damage', async () => {
  const file = Buffer.concat([gzipSync('un'), Buffer.alloc(300_000), gzipSync('deux')]);
  assert.match((await failureOf(unpack(file))).message, `near byte ${gzipSync('un').length}: corrupt gzip`);
});

test('a gzip member may end exactly where a block of input does', async () => {
  const stored = (length: number) => gzipSync('a'.repeat(length), { level: 0 });
  const length = 2 ** 17 - (stored(2 ** 17).length - 2 ** 17);
  for (const near of [length - 1, length, length + 1]) {
    const file = Buffer.concat([stored(near), gzipSync('fin')]);
    assert.is((await unpack(file)).length, near + 3);
    assert.match((await failureOf(unpack(file.subarray(0, stored(near).length + 1)))).message, 'truncated');
  }
});

test('xz may be padded, and zstd may open with a skippable frame', async () => {
  assert.ok((await unpack(Buffer.concat([FILES.xz, Buffer.alloc(8), FILES.xz]))) === TEXT + TEXT);
  assert.ok((await unpack(Buffer.concat([Buffer.from('502a4d1802000000ffff', 'hex'), FILES.zstd]))) === TEXT);
});

test('what is salvaged of a corrupt file does not depend on how it arrived', async () => {
  const random = new Random(1);
  const file = gzipSync(Uint8Array.from({ length: 600_000 }, () => random.below(64)));
  const damaged = Buffer.concat([file, Buffer.from('not a member')]);
  const salvaged = async (size: number) => {
    let length = 0;
    const count = async () => {
      for await (const chunk of decompress(inChunks(damaged, size))) length += chunk.length;
    };
    await failureOf(count());
    return length;
  };
  assert.ok((await salvaged(1500)) > 0);
  assert.is(await salvaged(1500), await salvaged(250_000));
});

test('a multistream bzip2 file can be read from any stream', async () => {
  const path = fixture('two.bz2');
  const start = FILES.bzip2.lastIndexOf('BZh');
  assert.is(await findStreamStart((range) => readBytes(path, { range }), 1), start);
  assert.is(await findStreamStart((range) => readBytes(path, { range }), 1, start), undefined);
  const range = { start, end: FILES.bzip2.length };
  assert.is((await bytesOf(decompress(readBytes(path, { range })))).toString(), 'fin\n');
});

test('gzip may be padded with zeros, and a short zstd frame may ask for a wide window', async () => {
  for (const zeros of [1, 300_000]) assert.is(await unpack(Buffer.concat([gzipSync('un'), Buffer.alloc(zeros)])), 'un');
  // A window of 2 GiB, then one raw block.
  const wide = Buffer.concat([Buffer.from('28b52ffd00a8110000', 'hex'), Buffer.from('un')]);
  assert.ok((await unpack(Buffer.concat([wide, FILES.zstd, wide]))) === `un${TEXT}un`);
});

test('a sound file that cannot be unpacked is not called corrupt', async () => {
  const causes = { 'sha256.xz': 'SHA-256', 'wide-dictionary.xz': '64 MiB', 'long-window.zst': '--long' };
  for (const [name, cause] of Object.entries(causes)) {
    const drain = async () => {
      for await (const _ of decompress(readBytes(fixture(name))));
    };
    assert.match((await failureOf(drain())).message, new RegExp(`^near byte \\d+: this .*${cause}.*Pack it again`));
  }
});

test('a file that no reader takes is named for what it is', async () => {
  const tar = Buffer.alloc(1024);
  tar.write('a.txt');
  tar.write('ustar', 257);
  const kinds: [Buffer, string][] = [
    [Buffer.from('version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n'), 'Git LFS pointer'],
    [gzipSync(tar), 'tar archive'],
    [Buffer.from('504b03041400000008', 'hex'), 'zip archive'],
    [Buffer.from('Bonjour', 'utf16le'), 'UTF-16LE'],
    [Buffer.from('Bonjour', 'utf16le').swap16(), 'UTF-16BE'],
  ];
  for (const [file, kind] of kinds) assert.match((await failureOf(unpack(file, 3))).message, kind);
  for (const text of ['PAR1 est un gène.', 'PK', 'é"Ménage', 'ORC\n']) assert.is(await unpack(Buffer.from(text)), text);
});

test.run();
