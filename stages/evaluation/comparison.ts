import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { Input } from '../../engine/task/values.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { UsageError } from '../../lib/messages/errors.js';
import { corpusTable } from '../../lib/metrics/corpus-table.js';
import { DECIDING_METRIC, type TaskName } from '../../lib/metrics/metrics.js';
import { type Run, runsIn, type ScoresBySplit } from '../../lib/metrics/runs.js';
import { comparisons } from '../../schemas/evaluation.js';
import { type StoredRun, storedRuns, unnamed } from './origins.js';

const name = z.union([z.string().min(1), z.number().transform(String)], { error: 'expected a name' });
const place = z.strictObject({ corpus: z.string(), set: z.string() });

const params = z.strictObject({
  corpora: z
    .array(name, { error: 'expected a list of two corpora or more' })
    .min(2, 'expected two corpora or more')
    .refine((names) => new Set(names).size === names.length, 'a corpus is named twice')
    .describe('Their names. Each of the others is compared with the first.'),
  cells: z
    .array(place)
    .optional()
    .describe(
      'The `corpus` and `set` of each stage in `from`, as a list of mappings. By default its name gives them, as in `loss/CORPUS/SEED/SET`.',
    ),
  margin: z
    .number()
    .min(0)
    .optional()
    .describe('A difference of loss below this counts as `same`. The default is 0.01.'),
  fixed: choice('models', 'runs').optional().describe('As for `score`.'),
});

type Place = z.infer<typeof place>;

interface TableParams {
  readonly cells: readonly (Place & {
    readonly metric: string;
    readonly runs: readonly StoredRun[];
    readonly baselines?: ScoresBySplit;
  })[];
  /** How many times the models of each corpus went over it. */
  readonly passes: Readonly<Record<string, number>>;
  readonly margin?: number;
  readonly fixed?: 'models' | 'runs';
}

/** Of the corpora that fit, the one that begins first in the name, and then the longest. */
function placeOf(stage: string, corpora: readonly string[]): Place {
  const [found] = corpora
    .map((corpus) => ({ corpus, at: `/${stage}`.indexOf(`/${corpus}/`, 1) }))
    .filter(({ at }) => at >= 0)
    .sort((one, other) => one.at - other.at || other.corpus.length - one.corpus.length);
  if (!found) throw new UsageError(`"${stage}" is named after none of its "corpora": ${corpora.join(', ')}`);
  const [, ...set] = stage.slice(found.at + found.corpus.length + 1).split('/');
  if (set.length === 0)
    throw new UsageError(`cannot place "${stage}": expected a name such as loss/${corpora[0]}/1/news`);
  return { corpus: found.corpus, set: set.join('/') };
}

function tabulate(_: unknown, task: Task<TableParams>): RecordBatch {
  const { cells, passes, margin, fixed } = task.params;
  const runsOf = (stored: readonly StoredRun[], metric: string): Run[] => {
    const runs = stored.flatMap((run) => runsIn(task.read(run.shard), run)).filter((run) => run.metric === metric);
    const split = runs.some((run) => run.split === 'test') ? 'test' : 'dev';
    return runs.filter((run) => run.split === split);
  };
  const rows = corpusTable(
    cells.map((cell) => {
      const runs = runsOf(cell.runs, cell.metric);
      return {
        ...cell,
        runs,
        passes: passes[cell.corpus],
        baseline: cell.baselines?.[runs[0].split]?.[runs[0].metric],
      };
    }),
    { margin, fixed },
  );
  return batchFromRows(
    comparisons,
    rows.map((row) => ({ ...row, passes: passes[row.corpus] })),
  );
}

function metricOf({ meta }: Input): string {
  return DECIDING_METRIC[meta.task as TaskName] ?? 'loss';
}

export default defineStage({
  name: 'comparison',
  version: 1,
  summary:
    'Sets each corpus against the first, on each evaluation set, with verdicts that are corrected for their number.',
  params,
  input: 'predictions',
  output: 'comparisons',
  phases: { tabulate },
  infer({ corpora, cells: given }, _, from) {
    const cells = given ?? from.map((stage) => placeOf(stage, corpora));
    if (cells.length !== from.length) throw new UsageError('needs one of its cells for each stage in "from"');
    for (const { set } of cells) {
      const absent = corpora.find((corpus) => !cells.some((cell) => cell.set === set && cell.corpus === corpus));
      if (absent) throw new UsageError(`has no stage in "from" for "${absent}" on "${set}"`);
    }
    return { cells };
  },
  async flow(flow) {
    const { corpora, cells: places = [], margin, fixed } = flow.params;
    const cells = [...new Set(places.map(({ set }) => set))].flatMap((set) =>
      corpora.map((corpus) => {
        const inputs = flow.inputs.filter((_, at) => places[at].set === set && places[at].corpus === corpus);
        const baselines = inputs[0].meta.baseline as ScoresBySplit | undefined;
        return {
          corpus,
          set,
          baselines,
          metric: metricOf(inputs[0]),
          runs: unnamed(storedRuns(inputs, flow.run, corpus)),
        };
      }),
    );
    const passes = flow.inputs.flatMap(({ meta }, at) => (meta.passes ? [[places[at].corpus, meta.passes]] : []));
    const { shards } = await flow.gather(tabulate, [], { cells, passes: Object.fromEntries(passes), margin, fixed });
    return { shards };
  },
});
