import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import glob from 'fast-glob';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { ROOT } from '../support/project.js';

const ajv = new Ajv({ strict: false, validateFormats: false, code: { optimize: false } });
const isValid = ajv.compile(JSON.parse(readFileSync(join(ROOT, 'dist/pipeline.schema.json'), 'utf8')));

test('the JSON Schema accepts every recipe and benchmark', () => {
  const files = glob.sync('{pipelines,bench}/**/*.yaml', { cwd: ROOT, absolute: true });
  assert.ok(files.length > 3);
  for (const file of files)
    assert.ok(isValid(parse(readFileSync(file, 'utf8'))), `${file}: ${ajv.errorsText(isValid.errors)}`);
});

test('the JSON Schema knows the parameters of each stage', () => {
  const accepts = (stage: object) => isValid({ stages: { one: { use: 'dedup', from: 'crawl', ...stage } } });
  for (const right of [{ unit: 'line' }, { unit: '${unit}' }, { store: false }, { use: './mine.js', any: 1 }]) {
    assert.ok(accepts(right), JSON.stringify(right));
  }
  for (const wrong of [{ unit: 'word' }, { language: 'fr' }, { use: 'dedupe' }, { from: undefined }, { store: 3 }]) {
    assert.not.ok(accepts(wrong), JSON.stringify(wrong));
  }
});

test.run();
