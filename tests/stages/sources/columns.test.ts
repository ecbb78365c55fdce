import { existsSync, readdirSync, readFileSync } from 'node:fs';
import * as arrow from 'apache-arrow';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { batchFromData } from '../../../lib/arrow/batches.js';
import { dataFromValues } from '../../../lib/arrow/from-values.js';
import { decodeParquet, encodeParquet } from '../../../lib/formats/parquet.js';
import { listOf } from '../../../schemas/fields.js';
import { Project } from '../../support/project.js';

function parquetOf(columns: Record<string, [arrow.DataType, unknown[]]>) {
  const entries = Object.entries(columns);
  const fields = entries.map(([name, [type]]) => new arrow.Field(name, type, true));
  return encodeParquet(
    batchFromData(
      fields,
      entries.map(([, [type, values]]) => dataFromValues(type, values)),
    ),
  );
}

const through = (files: string, to: string, format?: string) => ({
  docs: { use: 'read', files },
  unique: { use: 'dedup', from: 'docs' },
  full: { use: 'compact', from: 'unique' },
  out: { use: 'export', from: 'full', to, format },
});

test('every JSON value leaves as it came, and types that cannot be joined are named with both files', async () => {
  const first = [
    '{"id":"a","url":"","text":"un","when":"2023-01-05 08:00:00","code":"007","big":9007199254740993,"score":1.0,"meta":{"tags":["x"],"n":1},"odd":1,"wide":9007199254740993}',
    '{"id":"b","url":"","text":"deux","when":null,"code":"1e3","big":null,"score":2.5,"meta":null,"odd":2,"wide":1}',
  ];
  const second =
    '{"id":"c","url":"","text":"trois","when":null,"code":null,"big":3,"score":4,"meta":{"tags":[],"n":2},"odd":"two","wide":0.5}';
  const project = new Project(through('*.json', 'out/all.jsonl'), {
    'a.json': [first[0], '{"text":"un","big":1}', first[1]].join('\n'),
    'b.json': second,
  });
  const { docs } = await project.run();
  assert.is(project.read('out/all.jsonl'), `${[...first, second.replace('"score":4', '"score":4.0')].join('\n')}\n`);
  assert.match(String(docs.warnings), /"odd" is Int64 in a\.json and Utf8 in b\.json.*"wide" is Int64/);
  await project.succeed('verify');
});

test('Parquet columns keep their types and values, to the nanosecond and beside nulls', async () => {
  const struct = new arrow.Struct([
    new arrow.Field('n', new arrow.Uint64(), true),
    new arrow.Field('tags', listOf(new arrow.Utf8()), true),
  ]);
  const columns = {
    text: [new arrow.Utf8(), ['un', 'un', 'deux', 'trois']],
    nanos: [new arrow.TimestampNanosecond('Europe/Paris'), [1700000000123456789n, 0n, null, -1n]],
    micros: [new arrow.TimestampMicrosecond(), [1n, 2n, 3n, null]],
    day: [new arrow.DateDay(), [19000, 0, null, -1]],
    small: [new arrow.Int8(), [-128, 0, null, 127]],
    price: [new arrow.Decimal(2, 20, 128), [-12345678901234567890n, 0n, null, 5n]],
    flag: [new arrow.Bool(), [true, true, null, false]],
    bytes: [new arrow.Binary(), [Uint8Array.of(255), null, null, new Uint8Array()]],
    nested: [struct, [{ n: 2n ** 64n - 1n, tags: ['a', null] }, null, null, { n: null, tags: [] }]],
  };
  const project = new Project(through('a.parquet', 'out', 'parquet'), { 'a.parquet': parquetOf(columns) });
  await project.run();
  const exported = decodeParquet(readFileSync(project.at(`out/${readdirSync(project.at('out')).at(-1)}`)));
  const types = exported.schema.fields.slice(2).map(({ type }) => String(type));
  assert.equal(
    types,
    Object.values(columns).map(([type]) => String(type)),
  );
  const lines = (await project.succeed('cat', 'pipeline.yaml', 'full'))
    .split('\n')
    .map((line) => line.replace(/.*"text":/, ''));
  assert.equal(lines, [
    '"un","nanos":"2023-11-14T22:13:20.123456789Z","micros":"1970-01-01T00:00:00.000001","day":"2022-01-08","small":-128,"price":"-123456789012345678.90","flag":true,"bytes":"/w==","nested":{"n":18446744073709551615,"tags":["a",null]}}',
    '"deux","nanos":null,"micros":"1970-01-01T00:00:00.000003","day":null,"small":null,"price":null,"flag":null,"bytes":null,"nested":null}',
    '"trois","nanos":"1969-12-31T23:59:59.999999999Z","micros":null,"day":"1969-12-31","small":127,"price":"0.05","flag":false,"bytes":"","nested":{"n":null,"tags":[]}}',
    '',
  ]);
  await project.succeed('verify');
});

test('columns narrows them, a displaced text is kept, and no column changes what is drawn from the text', async () => {
  const rows = Array.from({ length: 200 }, (_, at) => `${at},titre,mot${at} et mot${at % 7},${'x'.repeat(at)}`);
  const read = { use: 'read', files: 'a.csv', 'text-column': 'body' };
  const vocabulary = (from: string) => ({ use: 'train-tokenizer', from, pieces: 30, sample: 1500 });
  const project = new Project(
    { all: read, few: { ...read, columns: [] }, wide: vocabulary('all'), narrow: vocabulary('few') },
    { 'a.csv': `id,text,body,\n${rows.join('\n')}\n` },
  );
  await project.run();
  assert.equal((await project.cat('all'))[1], {
    id: '1',
    url: '',
    text: 'mot1 et mot1',
    original_text: 'titre',
    unnamed: 'x',
  });
  assert.equal(await project.cat('wide'), await project.cat('narrow'));
  assert.match(
    await project.fail(2, 'few', '--set', 'few.columns=[nite]'),
    '"columns" names "nite", which no file has',
  );
});

test('a shard that a filter has emptied still serves the stages below, and a table gives numbers and nulls', async () => {
  const project = new Project(
    {
      docs: { use: 'read', files: ['a.jsonl', 'b.csv'] },
      high: { use: 'where', from: 'docs', keep: 'double(score) > 3.0' },
      unique: { use: 'dedup', from: 'high' },
      spread: { use: 'stats', from: 'docs', column: 'score' },
    },
    { 'a.jsonl': '{"text":"un","meta":{"tags":["x"]},"score":1.5}', 'b.csv': 'text,score\ndeux,10\ntrois,\n' },
  );
  const { high, unique } = await project.run();
  assert.equal([high.dropped, unique.rows], [{ condition: 1, null: 1 }, 1]);
  const [{ min, max, nulls }] = await project.cat('spread');
  assert.equal([min, max, nulls], [1.5, 10, 1]);
});

test('lists and their objects may hold nothing but nulls', async () => {
  const rows = [
    { id: 'a', url: '', text: 'un', bare: [null], deep: [[null]], links: [{ href: 'x', title: null }] },
    { id: 'b', url: '', text: 'un', bare: [], deep: null, links: null },
    { id: 'c', url: '', text: 'deux', bare: [null, null], deep: [[]], links: [{ href: 'y', title: null }] },
  ];
  const project = new Project(through('a.json', 'out', 'parquet'), {
    'a.json': rows.map((row) => JSON.stringify(row)).join('\n'),
  });
  await project.run();
  project.stages({ again: { use: 'read', files: 'out/*.parquet' } });
  await project.run();
  assert.equal(await project.cat('again'), [rows[0], rows[2]]);
});

test('the folder of shards that differ in columns begins with a file that has them all, and gc removes it', async () => {
  const project = new Project(
    { docs: { use: 'read', files: '*.jsonl' }, same: { use: 'read', files: 'b.jsonl' } },
    { 'a.jsonl': '{"text":"un","n":1}', 'b.jsonl': '{"text":"deux","n":0.5,"tags":["x"]}' },
  );
  await project.run();
  const folder = await project.path('docs');
  assert.equal(readdirSync(folder), ['_manifest.json', 'columns.parquet', 'part-00000.parquet', 'part-00001.parquet']);
  const { numRows, schema } = decodeParquet(readFileSync(`${folder}/columns.parquet`));
  assert.equal([numRows, schema.fields.slice(3).map(String)], [0, ['n: Float64', 'tags: List<Utf8>']]);
  assert.is(await project.path('docs'), folder);
  assert.equal(readdirSync(await project.path('same')), ['_manifest.json', 'part-00000.parquet']);
  project.stages({ same: { use: 'read', files: 'b.jsonl' } });
  await project.run();
  await project.succeed('gc', 'pipeline.yaml', '--all', '--yes');
  assert.not(existsSync(folder));
});

test.run();
