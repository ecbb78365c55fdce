import type { PipelineStatus, StageStatus } from '../api/status.js';
import { DECIDING_METRIC, type TaskName } from '../lib/metrics/metrics.js';
import type { ScoresBySplit } from '../lib/metrics/runs.js';
import type { Epoch } from '../lib/model/downstream/history.js';
import { type Line, lineChart, type Point } from './charts.js';
import { type Drawing, level, progressNote } from './curves.js';
import { BASELINE, headingOf } from './score-tables.js';

/** The dev score after each epoch, for every run of a stage that tunes a model or trains a head. */

interface Cell {
  readonly 'learning-rate': number;
  readonly batch: number;
}

/** What such a stage records of its search. */
interface Search extends Cell {
  readonly baseline: ScoresBySplit;
  readonly runs: readonly (Cell & { readonly epochs: readonly Epoch[] })[];
}

function pointsOf(epochs: readonly Epoch[]): Point[] {
  return epochs.map(({ epoch, dev }) => ({ x: epoch, y: dev }));
}

function finishedLines(search: Search, metric: string): Line[] {
  const lines = search.runs.map((run): Line => {
    const isChosen = run['learning-rate'] === search['learning-rate'] && run.batch === search.batch;
    const label = isChosen ? `rate ${run['learning-rate']}, batch ${run.batch}` : 'the rest of the search';
    return { label, look: isChosen ? 'main' : 'second', points: pointsOf(run.epochs) };
  });
  const baseline = (search.baseline.dev as Record<string, number> | undefined)?.[metric];
  return [...lines, { label: 'baseline', look: 'reference', points: level(baseline, lines[0].points) }];
}

function curveOf(stage: StageStatus): Drawing[] {
  const { name, node, result, training = [] } = stage;
  const metric = DECIDING_METRIC[(node.params as { task: TaskName }).task];
  const search = result?.meta as Partial<Search> | undefined;
  const lines: Line[] = search?.runs?.[0]?.epochs
    ? finishedLines(search as Search, metric)
    : training.map(({ log }) => ({ label: 'so far', look: 'main', points: pointsOf(log as Epoch[]) }));
  if (!metric || lines.every(({ points }) => points.length === 0)) return [];
  const axes = { x: 'epochs', y: `dev ${headingOf(metric)} (%)` };
  const note = result ? `Each run keeps its best epoch. ${BASELINE}` : progressNote(stage);
  return [{ name: `tuning-${name}`, svg: lineChart(`${name}: ${headingOf(metric)} by epoch`, axes, lines), note }];
}

export const MOST_TUNING_CURVES = 12;

/** A study has hundreds of such stages, so those at work come first. */
export function tuningCurves({ stages }: PipelineStatus): { curves: Drawing[]; left: number } {
  const begun = stages
    .filter(({ node, result, training }) => node.kind === 'predictions' && (result?.meta.runs || training?.length))
    .sort((first, second) => Number(Boolean(first.result)) - Number(Boolean(second.result)));
  return { curves: begun.slice(0, MOST_TUNING_CURVES).flatMap(curveOf), left: begun.length - MOST_TUNING_CURVES };
}
