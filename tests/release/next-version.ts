import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import glob from 'fast-glob';
import * as assert from 'uvu/assert';
import { Project, ROOT } from '../support/project.js';

/** The command of a later affinage, whose `dedup` has a higher version and also drops the first row of each shard. */
export function commandWithNewDedup() {
  const copy = new Project();
  for (const name of ['dist', 'package.json']) cpSync(join(ROOT, name), copy.at(name), { recursive: true });
  for (const name of ['node_modules', 'pipelines']) symlinkSync(join(ROOT, name), copy.at(name));
  rmSync(copy.at('dist/bundle'), { recursive: true });
  const found = glob.sync('dist/stages/**/dedup.js', { cwd: copy.folder });
  assert.is(found.length, 1, `dist should hold one dedup.js: ${found}`);
  copy.write(
    found[0],
    `${copy.read(found[0]).replace('export default ', 'const today = ')}
    import * as affinage from '${pathToFileURL(copy.at('dist/api/index.js'))}';
    const correct = (batch, task) => affinage.filterDocuments(batch, task, (row) => (row ? undefined : 'corrected'));
    export default {
      ...today,
      version: today.version + 1,
      phases: { ...today.phases, correct },
      async flow(flow) {
        const result = await today.flow(flow);
        return { ...result, shards: (await flow.map(correct, result.shards, {})).shards };
      },
    };`,
  );
  return copy.at('dist/cli/main.js');
}
