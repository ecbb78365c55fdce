import type { PipelineStatus, StageOutline, StageStatus } from '../api/status.js';
import { StageLink } from '../engine/pipeline/links.js';
import { groupBy } from '../lib/algorithms/collections.js';
import { formatCount } from '../lib/messages/units.js';
import { type Line, lineChart, type Point } from './charts.js';
import type { Html } from './html.js';
import { BASELINE, headingOf, type ScoreRow } from './score-tables.js';
import { count, decimal, type Table } from './table.js';

/** Losses and scores against steps. */

const UNIGRAM_ENTROPY =
  'The unigram entropy is the loss of a model that knows only how common each token is. A loss below it comes from context.';
const PRETRAINING = 'steps of pre-training';
const PERPLEXITY = 'Perplexity is e to the power of the validation loss. Lower is better.';

export interface Drawing {
  readonly name: string;
  readonly svg: Html;
  /** What a reader needs to understand it. */
  readonly note?: string;
}

interface LogRow {
  readonly step: number;
  readonly loss: number | null;
  readonly validation_loss: number | null;
  readonly tokens: number;
}

function logged(log: readonly LogRow[], field: 'loss' | 'validation_loss'): Point[] {
  return log.flatMap(({ step, [field]: y }) => (y !== null && Number.isFinite(y) ? [{ x: step, y }] : []));
}

export function level(y: unknown, points: readonly Point[]): Point[] {
  return typeof y === 'number' ? [0, points[points.length - 1].x].map((x) => ({ x, y })) : [];
}

/** How far a stage's unfinished training has come, if it has begun. */
export function progressNote({ training = [], failure }: StageStatus): string | undefined {
  const [latest] = training.toSorted((first, second) => second.time - first.time);
  if (!latest) return undefined;
  const { unit, done, total, isLive } = latest;
  const state = isLive ? 'In training' : failure ? 'Failed' : 'Interrupted';
  return `${state}, after ${unit} ${formatCount(done)} of ${formatCount(total)}.`;
}

function models(status: PipelineStatus): { stage: StageStatus; log: LogRow[] }[] {
  return status.stages
    .filter(({ node }) => node.kind === 'model')
    .map((stage) => ({ stage, log: (stage.training?.[0]?.log as LogRow[] | undefined) ?? status.rows<LogRow>(stage) }));
}

export function lossCurves(status: PipelineStatus): Drawing[] {
  return models(status).flatMap(({ stage, log }) => {
    const training = logged(log, 'loss');
    if (training.length === 0) return [];
    const lines: Line[] = [
      { label: 'training', look: 'second', points: training },
      { label: 'validation', look: 'main', points: logged(log, 'validation_loss') },
      { label: 'unigram entropy', look: 'reference', points: level(stage.result?.meta['unigram-entropy'], training) },
    ];
    const svg = lineChart(`${stage.name}: loss`, { x: 'steps', y: 'nats per masked token' }, lines);
    return [{ name: `loss-${stage.name}`, svg, note: progressNote(stage) ?? UNIGRAM_ENTROPY }];
  });
}

export function trainingTable(status: PipelineStatus): Table {
  const rowOf = (label: string, { step, tokens, loss, validation_loss: validation }: LogRow): Table['rows'][0] => ({
    label,
    cells: [
      count(step),
      count(tokens),
      ...[loss, validation, validation && Math.exp(validation)].map((value) => decimal(value)),
    ],
  });
  return {
    name: 'training',
    title: 'The training logs',
    note: "Losses are in nats for each masked token. Perplexity is on each model's own validation text and masks.",
    heading: 'Model',
    columns: ['Step', 'Tokens', 'Loss', 'Validation loss', 'Perplexity'],
    units: [undefined, undefined, 'nats', 'nats'],
    rows: models(status).flatMap(({ stage, log }) => log.map((row) => rowOf(stage.name, row))),
    isFolded: models(status).length > 1,
  };
}

/** The checkpoint that some predictions come from, and what else tells their curve from another. */
function lineageOf(
  node: StageOutline,
  status: PipelineStatus,
): { model: string; step: number; way: string; data: string } {
  const user = node.from[0]?.kind === 'word-vectors' ? node.from[0] : node;
  const link = user.links.find((one): one is StageLink => one instanceof StageLink && one.kinds.includes('model'));
  const last = link && (status.of(link).node.params as { steps?: number }).steps;
  const data = user.from.map(({ name }) => name).join();
  return { model: link?.name ?? '', step: Number(link?.part ?? last), way: node.stage.name, data };
}

/** A curve for each score that was taken at several checkpoints of one model, after that model's perplexity. */
export function scoreCurves(status: PipelineStatus): Drawing[] {
  const scored = status.stages.flatMap((stage) => {
    if (stage.node.kind !== 'scores' || stage.node.from[0]?.kind !== 'predictions') return [];
    const lineages = stage.node.from.map((node) => lineageOf(node, status));
    const [{ model, step, way }] = lineages;
    if (Number.isNaN(step) || lineages.some((other) => other.model !== model || other.step !== step)) return [];
    const data = [...new Set(lineages.map((one) => one.data))];
    const rows = status.rows<ScoreRow>(stage).filter(({ split }) => split === 'dev');
    return rows.map((row) => ({ model, step, way, data, row }));
  });
  return [...groupBy(scored, ({ model }) => model)].flatMap(([model, ofModel]) => {
    const curves = groupBy(ofModel, ({ way, data, row }) => JSON.stringify([way, data, row.metric]));
    const figures = [...curves.values()].flatMap((scores) => {
      const byStep = new Map(scores.map(({ step, row }) => [step, { x: step, y: row.value, ...row }]));
      if (byStep.size < 2) return [];
      const points = [...byStep.values()].sort((first, second) => first.x - second.x);
      const [{ way, data, row }] = scores;
      const subject = `${headingOf(row.metric)} on ${data.length > 1 ? `${data.length} datasets` : data[0]}`;
      const lines: Line[] = [
        { label: way, look: 'main', points },
        { label: 'baseline', look: 'reference', points: level(row.baseline, points) },
      ];
      const svg = lineChart(`${model}: ${subject}`, { x: PRETRAINING, y: `dev ${headingOf(row.metric)} (%)` }, lines);
      return [{ name: `${model}-${way}-${subject}`, svg, note: `The band is a 95% interval. ${BASELINE}` }];
    });
    const losses = logged(status.rows(status.of({ name: model })), 'validation_loss');
    if (figures.length === 0 || losses.length === 0) return figures;
    const points = losses.map(({ x, y }) => ({ x, y: Math.exp(y) }));
    const svg = lineChart(`${model}: perplexity`, { x: PRETRAINING, y: 'perplexity' }, [
      { label: 'validation', look: 'main', points },
    ]);
    return [{ name: `${model}-perplexity`, svg, note: PERPLEXITY }, ...figures];
  });
}
