import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { openSafetensors, writeSafetensors } from '../../../lib/formats/safetensors.js';
import { DataError } from '../../../lib/messages/errors.js';
import { Project } from '../../support/project.js';

const test = suite('safetensors');
const project = new Project();

function readAll(bytes: Uint8Array | string) {
  project.write('weights', bytes);
  return [...openSafetensors({ path: project.at('weights'), name: 'weights' })].map(([name, { shape, read }]) => [
    name,
    shape,
    [...read()],
  ]);
}

function fileOf(dtype: string, shape: number[], values: Uint16Array) {
  const header = Buffer.from(JSON.stringify({ é: { dtype, shape, data_offsets: [0, values.byteLength] } }));
  return Buffer.concat([
    new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer),
    header,
    new Uint8Array(values.buffer),
  ]);
}

test('half precision is widened exactly', () => {
  const halves = Uint16Array.of(0x3c00, 0xc000, 0x7bff, 0x0001, 0x0400, 0xfc00);
  assert.equal(readAll(fileOf('F16', [6], halves)), [
    ['é', [6], [1, -2, 65504, 2 ** -24, 2 ** -14, Number.NEGATIVE_INFINITY]],
  ]);
  assert.equal(readAll(fileOf('BF16', [1, 2], Uint16Array.of(0x3f80, 0xc049))), [['é', [1, 2], [1, -3.140625]]]);
});

test('what is written reads back, and any cut of it is refused', () => {
  const tensors = fc.dictionary(fc.stringMatching(/^[a-zé.]{1,8}$/), fc.float32Array({ noNaN: true }), { minKeys: 1 });
  const property = fc.property(tensors, fc.nat(), (byName, cut) => {
    const entries = Object.entries(byName);
    writeSafetensors(
      project.at('written'),
      new Map(entries.map(([name, values]) => [name, { shape: [values.length], read: () => values }])),
    );
    const bytes = readFileSync(project.at('written'));
    assert.equal(
      readAll(bytes),
      entries.map(([name, values]) => [name, [values.length], [...values]]),
    );
    assert.throws(
      () => readAll(bytes.subarray(0, cut % bytes.length)),
      (error) => error instanceof DataError,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test('other files, types and sizes are refused by name', () => {
  assert.throws(() => readAll('version https://git-lfs.github.com/spec/v1\n'), /weights: not a safetensors file/);
  assert.throws(() => readAll(fileOf('I16', [1], Uint16Array.of(1))), /tensor "é" is I16/);
  assert.throws(() => readAll(fileOf('F32', [3], Uint16Array.of(1, 2))), /has 4 bytes, which does not fit F32 \[3\]/);
});

test.run();
