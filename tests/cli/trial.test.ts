import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { read } from '../../dist/api/index.js';
import { crawlFiles, USER_FILES } from '../support/corpus.js';
import { Project } from '../support/project.js';

const long = { use: './length-filter.js', from: 'crawl' };
const ONE_WORKER = ['--workers', '1'];

test('the whole run reuses a trial, which never passes for it', async () => {
  const project = new Project(
    {
      crawl: { use: 'crawl-sample', files: 'crawl/*.wet' },
      long,
      part: { use: 'sample', from: 'long', size: '20kB' },
      out: { use: 'export', from: 'part', to: 'corpus.jsonl' },
    },
    { ...crawlFiles(4, 20), ...USER_FILES },
  );
  const tried = JSON.parse(await project.succeed('run', 'pipeline.yaml', '--json', '--trial', '1', ...ONE_WORKER));
  assert.equal([tried.trial, tried.stages.crawl.rows, Object.keys(tried.stages)], [1, 20, ['crawl', 'long', 'part']]);
  assert.not.ok(existsSync(project.at('corpus.jsonl')));
  const options = { artifacts: project.at('artifacts') };
  const firstBatch = (more: object) => read(project.at('pipeline.yaml'), 'crawl', { ...options, ...more }).next();
  assert.is((await firstBatch({ trial: 1 })).value.numRows, 20);
  assert.match(await firstBatch({}).catch(String), 'is not up to date');

  const whole = await project.run(...ONE_WORKER);
  assert.equal([whole.crawl.cached, whole.long.cached, whole.long.ran], [1, 1, 3]);
  const exported = project.read('corpus.jsonl');
  const again = await project.affinage('run', 'pipeline.yaml', 'out', '--trial', '1');
  assert.match(again.stderr, 'This is a trial');
  assert.equal([again.status, project.read('corpus.jsonl')], [0, exported]);
  assert.not.match(await project.succeed('gc', 'pipeline.yaml', '--trial', '1'), /task records|shards and files/);
});

test('a trial stops inside a large file, at the shard that the whole run makes', async () => {
  const project = new Project(
    { crawl: { use: 'read', files: 'large.txt' }, long },
    { 'large.txt': `${'a'.repeat(999_999)}\n`.repeat(20), ...USER_FILES },
  );
  const tried = await project.run('--trial', '1', ...ONE_WORKER);
  assert.equal([tried.crawl.rows < 20, tried.long.ran], [true, 1]);
  const whole = await project.run(...ONE_WORKER);
  assert.equal([whole.crawl.rows, whole.long.cached], [20, 1]);
});

test.run();
