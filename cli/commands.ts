import { createRequire } from 'node:module';
import { Command, InvalidArgumentError, Option } from 'commander';
import type { PipelineOptions } from '../api/open.js';
import type { Input } from '../engine/task/values.js';
import { UsageError } from '../lib/messages/errors.js';
import { parseBytes, plural } from '../lib/messages/units.js';
import { DEVICES, RUNTIMES, settingNeedingPyTorch } from '../lib/model/runtimes/options.js';
import type { Kind } from '../schemas/kinds.js';
import { tell } from './terminal.js';

/** The command line. Each command's code is imported when it is called, which keeps start-up short. */

const { version, description } = createRequire(import.meta.url)('../../package.json');

export const program: Command = new Command('affinage').description(description).version(version).exitOverride();

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Expected a whole number from 0 to 999999999.');
  return Number(text);
}

function size(text: string): number {
  const bytes = parseBytes(text);
  if (!bytes) throw new InvalidArgumentError('Expected a size such as 8GB.');
  return bytes;
}

const SECONDS_IN = { s: 1, h: 3600, d: 86_400, w: 604_800 } as const;

/** In milliseconds. There is no `m`, which some would take for months and others for minutes. */
function age(text: string): number {
  const [, amount, unit] = /^(\d+)\s*([shdw])$/.exec(text.trim().toLowerCase()) ?? [];
  if (!unit) throw new InvalidArgumentError('Expected an age such as 12h, 30d or 8w.');
  return 1000 * Number(amount) * SECONDS_IN[unit as keyof typeof SECONDS_IN];
}

function command(usage: string, summary: string, example: string): Command {
  return program.command(usage).description(summary).addHelpText('after', `\nExample:\n  affinage ${example}`);
}

function storeCommand(usage: string, summary: string, example: string): Command {
  return command(usage, summary, example)
    .option('--artifacts <dir>', 'where results are stored', 'artifacts')
    .option('--remote <location>', 'a cache that several machines share: s3://bucket/prefix, or a folder')
    .option('--remote-read-only', 'take from that cache, and change nothing in it')
    .hook('preAction', (called) => {
      const { remote, remoteReadOnly } = called.opts();
      if (remoteReadOnly && remote === undefined) throw new UsageError('--remote-read-only needs --remote');
      called.setOptionValue('warn', (message: string) => tell(`warning: ${message}`));
    });
}

function pipelineCommand(usage: string, summary: string, example: string): Command {
  return storeCommand(usage, summary, example)
    .option('--set <name=value>', 'set a variable or a stage.parameter', (text, all: string[]) => [...all, text], [])
    .option('--locked', 'take the sources from the lock file, and refuse any other result than it records')
    .option('--trial <shards>', 'take only the first shards of each source of documents', positiveInteger)
    .hook('preAction', (called) => {
      const { trial } = called.opts();
      if (trial) tell(`This is a trial on the first ${plural(trial, 'shard')} of each source. It exports nothing.`);
    });
}

function readingCommand(usage: string, summary: string, example: string): Command {
  return pipelineCommand(usage, summary, example).option(
    '--at <run>',
    'read from an earlier run: a tag, an id, or last, which is each stage as it last finished',
  );
}

function selectingCommand(usage: string, summary: string, example: string): Command {
  return pipelineCommand(usage, summary, example)
    .option('--force', 'run the named stages, or all, although they are cached')
    .option('--below', 'also take every stage below the named ones')
    .option('--json', 'print one JSON object in place of the table');
}

function withRuntime(modelCommand: Command): Command {
  return modelCommand
    .addOption(new Option('--runtime <name>', 'the library that runs models (default: tensorflow)').choices(RUNTIMES))
    .addOption(new Option('--device <kind>', 'where they run (default: auto)').choices(DEVICES))
    .hook('preAction', (called) => {
      if (settingNeedingPyTorch(called.opts())) throw new UsageError('--device mps needs --runtime pytorch');
    });
}

async function resultOfKind(kind: Kind, file: string, name: string, options: PipelineOptions): Promise<Input> {
  const { fetchAll, finishedStage, openResult } = await import('../api/results.js');
  const finished = await finishedStage(file, name, options);
  const result = openResult(finished);
  if (result.kind !== kind)
    throw new UsageError(`this command takes a stage that gives ${kind}, but "${name}" gives ${result.kind}`);
  await fetchAll(finished.store, Object.values(result.files));
  return result;
}

command('init <files...>', 'Write a commented pipeline for your files, folders or URLs', 'init crawl --language es')
  .requiredOption('--language <code>', 'the language to keep, or several, as in es,ca')
  .option('--detector <file>', 'a fastText model such as lid.176.bin, in place of the built-in detector')
  .option('--output <file>', 'the file to write', 'pipeline.yaml')
  .action(async (files, options) => (await import('./init.js')).init(files, options));

selectingCommand(
  'run <pipeline> [stages...]',
  'Run a pipeline file or recipe, up to the named stages',
  'run oscar --set language=de',
)
  .option(
    '--workers <n>',
    'worker threads (default: one for each core), or jobs at once in a Slurm array',
    positiveInteger,
  )
  .option(
    '--processes <n>',
    'model tasks at once on this machine, which share out its cores (default: 1)',
    positiveInteger,
  )
  .option('--memory <size>', 'a budget for the corpus stages, such as 8GB, which limits the workers', size)
  .option('--disk <size>', 'a budget for stored rows, such as 200GB, kept by freeing intermediate shards', size)
  .addOption(new Option('--executor <name>', 'where tasks run').choices(['local', 'slurm']).default('local'))
  .option('--keep-going', 'after a failure, finish the branches that can finish')
  .option('--overwrite', 'let an export replace what it would otherwise refuse to')
  .option('--tensorboard <dir>', "write the curves of training there, as TensorBoard's event files")
  .addOption(new Option('--report', 'then write the report, and print its path').conflicts('json'))
  .action(async (file, names, options) => (await import('./run.js')).run(file, names, options));

selectingCommand(
  'plan <pipeline> [stages...]',
  'Say what would run, and why',
  'plan demo --set french.threshold=0.9',
).action(async (file, names, options) => (await import('./plan.js')).plan(file, names, options));

readingCommand('report <pipeline> [stages...]', 'Write a page of all that has run, and print its path', 'report demo')
  .option('--out <file>', 'the page (default: reports/PIPELINE.html among the artifacts)')
  .action(async (file, names, options) => (await import('./report.js')).report(file, names, options));

readingCommand('cat <pipeline> <stage>', "Print a stage's rows as JSON Lines", 'cat demo unique --sample 3')
  .option('--rejected', 'print what it removed, with the reasons')
  .option('--limit <n>', 'print only the first rows', positiveInteger)
  .addOption(new Option('--sample <n>', 'print rows drawn at random').argParser(positiveInteger).conflicts('limit'))
  .option('--seed <n>', 'the seed of --sample (default: 1)', wholeNumber)
  .action(async (file, name, options) => (await import('./cat.js')).cat(file, name, options));

pipelineCommand('diff <pipeline> <stage> [other]', 'Say what two stages keep differently', 'diff demo french unique')
  .option('--at <run>', 'take the first stage from an earlier run, to compare it with today: a tag, an id, or last')
  .option('--examples <n>', 'how many examples of each difference', wholeNumber, 3)
  .option('--json', 'print one JSON object, with the whole text of each example')
  .action(async (file, name, other, options) => (await import('./diff.js')).diff(file, name, other, options));

pipelineCommand(
  'trace <pipeline> <document> [stages...]',
  'Say what each stage did to the document of that URL or id',
  'trace pipeline.yaml https://example.org/page',
)
  .option('--json', 'print one JSON object, with the whole text of each line')
  .action(async (file, name, names, options) => (await import('./trace.js')).trace(file, name, names, options));

readingCommand('path <pipeline> <stage>', "Print a folder that holds a stage's shards and files", 'path demo model')
  .option('--rejected', 'a folder of what it removed, with the reasons')
  .action(async (file, name, options) => (await import('./path.js')).path(file, name, options));

withRuntime(
  readingCommand(
    'fill-mask <pipeline> <stage> <text>',
    "Print a model's best guesses for <mask>",
    'fill-mask demo model "Le contrat de <mask>."',
  ),
)
  .option('--top <n>', 'how many guesses', positiveInteger, 5)
  .action(async (file, name, text, options) =>
    (await import('./fill-mask.js')).fillMask(await resultOfKind('model', file, name, options), text, options),
  );

withRuntime(
  readingCommand(
    'predict <pipeline> <stage> [file]',
    'Apply a fine-tuned model or a trained head to new sentences',
    'predict demo tagger sentences.txt',
  ),
).action(async (file, name, sentences, options) =>
  (await import('./predict.js')).predict(await resultOfKind('predictions', file, name, options), sentences, options),
);

storeCommand('log <pipeline>', "List a pipeline's runs, newest first", 'log pipeline.yaml')
  .option('--json', 'print one JSON object in place of the list')
  .action(async (file, options) => (await import('./log.js')).log(file, options));

pipelineCommand(
  'tag <pipeline> <name>',
  'Name the last run, so that gc keeps it and --at opens it',
  'tag pipeline.yaml v1',
)
  .option('--at <run>', 'name another run: a tag, an id, or last, which is each stage as it last finished')
  .option('--delete', 'remove the name')
  .action(async (file, name, options) => (await import('./tag.js')).tag(file, name, options));

readingCommand(
  'provenance <pipeline> <stage>',
  "Say what made a stage's result, as Markdown",
  'provenance demo model --at last',
)
  .option('--json', 'print one JSON object')
  .action(async (file, name, options) => (await import('./provenance.js')).provenance(file, name, options));

pipelineCommand(
  'lock <pipeline> [stages...]',
  'Record the sources and the results in NAME.lock, for --locked',
  'lock pipeline.yaml',
).action(async (file, names, options) => (await import('./lock.js')).lock(file, names, options));

pipelineCommand('verify [pipeline] [stages...]', "Check a pipeline's stored files, or the whole store", 'verify demo')
  .option('--quick', 'check sizes and hashes only, without the second Parquet reader')
  .option('--workers <n>', 'worker threads (default: one for each core)', positiveInteger)
  .action(async (file, names, options) => (await import('./verify.js')).verify(file, names, options));

pipelineCommand(
  'gc [pipelines...]',
  'Show, or remove, the results that are no longer in use',
  'gc oscar.yaml ccnet.yaml --yes',
)
  .option('--yes', 'remove them')
  .option('--all', 'keep only tagged runs and what the named pipelines reach: no other model, pipeline or variant')
  .addOption(
    new Option(
      '--older-than <age>',
      'clean the shared cache instead, of what no run has used for that long, such as 30d',
    )
      .argParser(age)
      .conflicts(['all', 'remoteReadOnly']),
  )
  .action(async (files, options) => {
    if (options.olderThan === undefined) await (await import('./gc.js')).gc(files, options);
    else await (await import('./gc-shared.js')).gcShared(files, options);
  });

command('stages [names...]', 'List the stages, or describe some with their parameters and columns', 'stages dedup')
  .option('--markdown', 'print the whole reference as Markdown')
  .option('--schema', 'print the JSON Schema of pipeline files, for editors')
  .action(async (names, options) => (await import('./stages.js')).stages(names, options));

withRuntime(command('setup', 'Install a runtime for the model stages', 'setup --runtime pytorch'))
  .option('--check', 'install nothing, and train a few steps with each runtime on each device')
  .option('--prefix <dir>', 'a folder whose lib/ and include/ hold libtensorflow')
  .action(async (options) => (await import('./setup.js')).setup(options));
