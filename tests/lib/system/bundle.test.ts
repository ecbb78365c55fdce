import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BUNDLE_PATH, compileBundle, startBundle } from '../../../dist/lib/system/bundle.js';
import { builtInStages } from '../../../dist/stages/index.js';

test('the bundle has every stage, as a module apart from its file', async () => {
  const load = await startBundle(compileBundle());
  for (const [name, url] of builtInStages) assert.is((await load(url)).default.name, name);
  const url = builtInStages.get('dedup');
  assert.is.not((await load(url)).default, (await import(url)).default);
});

test('no import is left in it, which a script could not carry out', () => {
  const inTextOfUsersStages = /"import\(|import: \(name, options\)/;
  const lines = readFileSync(BUNDLE_PATH, 'utf8').split('\n');
  const left = lines.filter((line) => /(?<![\w.])import\(/.test(line) && !/^\s*(\/\/|\*)/.test(line));
  assert.equal(
    left.filter((line) => !inTextOfUsersStages.test(line)),
    [],
  );
});

test.run();
