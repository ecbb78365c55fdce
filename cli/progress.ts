import type { Queued, RunEvent, StageReport } from '../engine/schedule/events.js';
import { printable } from '../lib/messages/printable.js';
import { formatBytes, formatCount, formatDuration, plural } from '../lib/messages/units.js';
import { tell } from './terminal.js';

const REDRAW_MS = 200;
const LOG_INTERVAL_MS = 20_000;
const MOST_LINES = 12;

const terminal = process.stderr.isTTY ? await import('log-update') : undefined;

/** Progress since the first report, which for resumed work does not start at zero. */
interface Gauge {
  readonly since: number;
  readonly startedAt: number;
  done: number;
  total: number;
}

interface Activity {
  title: string;
  bytesDone: number;
  readonly tasks: Gauge;
  /** The progress inside a task, such as training steps. */
  steps?: Gauge & { detail?: string };
}

function newGauge(done: number, total: number): Gauge {
  return { since: performance.now(), startedAt: done, done, total };
}

function timeLeft({ since, startedAt, done, total }: Gauge): string | undefined {
  if (done <= startedAt || done >= total) return undefined;
  return `${formatDuration((((performance.now() - since) / 1000) * (total - done)) / (done - startedAt))} left`;
}

function describe(stage: string, { title, tasks, bytesDone, steps }: Activity): string {
  const rate = bytesDone > 0 && `${formatBytes(bytesDone / ((performance.now() - tasks.since) / 1000))}/s`;
  // Several tasks side by side each have their own steps, so only a model's, or a lone task's, are shown.
  const isShown = steps && (steps.detail !== undefined || tasks.total === 1);
  const inside = isShown && `${Math.floor((100 * steps.done) / steps.total)}%`;
  const count = `${formatCount(tasks.done)}/${plural(tasks.total, 'task')}`;
  const left = timeLeft(tasks) ?? (isShown && timeLeft(steps));
  return `${stage}${title}: ${[count, rate, inside, steps?.detail, left].filter(Boolean).join(', ')}`;
}

/** Shows a run on standard error: lines that redraw on a terminal, plain lines in a log. */
export class Progress {
  readonly #activities = new Map<string, Activity>();
  readonly #started = new Map<string, number>();
  readonly #redraw = terminal?.createLogUpdate(process.stderr, { showCursor: true });
  readonly #timer = setInterval(() => this.#show(), this.#redraw ? REDRAW_MS : LOG_INTERVAL_MS).unref();

  #show(): void {
    const lines = [...this.#activities].slice(0, MOST_LINES).map(([stage, activity]) => describe(stage, activity));
    if (lines.length > 0) (this.#redraw ?? tell)(printable(lines.join('\n')));
  }

  #say(line: string): void {
    this.#redraw?.clear();
    tell(line);
  }

  hear(event: RunEvent): void {
    const { stage } = event;
    const activity = this.#activities.get(stage);
    if (event.type === 'note') {
      this.#say(`${stage}: ${event.message}`);
    } else if (event.type === 'queued') {
      this.#queue(event);
    } else if (event.type === 'finished') {
      this.#finish(stage, event.report);
    } else if (event.type === 'done' && activity) {
      activity.tasks.done++;
      activity.bytesDone += event.bytes;
      activity.steps = undefined;
    } else if (event.type === 'progress' && activity) {
      activity.steps = {
        ...(activity.steps ?? newGauge(event.done, event.total)),
        done: event.done,
        total: event.total,
        detail: event.detail,
      };
    }
  }

  /** Calls that overlap, such as the cells of a grid, share a line. */
  #queue({ stage, phase, fused, tasks }: Queued): void {
    if (!this.#started.has(stage)) this.#started.set(stage, performance.now());
    const underWay = this.#activities.get(stage)?.tasks;
    const title = fused.map((consumer) => ` + ${consumer}`).join('') || ` (${phase})`;
    if (underWay && underWay.done < underWay.total) underWay.total += tasks;
    else this.#activities.set(stage, { title, bytesDone: 0, tasks: newGauge(0, tasks) });
  }

  #finish(stage: string, { ran, rows }: StageReport): void {
    this.#activities.delete(stage);
    const started = this.#started.get(stage);
    const time = started === undefined ? '' : ` in ${formatDuration((performance.now() - started) / 1000)}`;
    if (ran > 0) this.#say(`${stage}: ${plural(rows, 'row')}${time}`);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#redraw?.clear();
  }
}
