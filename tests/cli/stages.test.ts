import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project, ROOT } from '../support/project.js';

test('the stage reference is current', async () => {
  const printed = await new Project().succeed('stages', '--markdown');
  assert.fixture(
    readFileSync(join(ROOT, 'docs/stages.md'), 'utf8'),
    printed,
    'affinage stages --markdown > docs/stages.md',
  );
});

test.run();
