import type { RunEvent } from '../engine/run/events.js';
import { formatBytes, formatCount, formatDuration, plural } from '../lib/units.js';
import { printable, tell } from './terminal.js';

const REDRAW_MS = 200;
const LOG_INTERVAL_MS = 20_000;
const MOST_LINES = 12;

const terminal = process.stderr.isTTY ? await import('log-update') : undefined;

/** How far something has come since it was first seen, which for resumed work is not from zero. */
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
  const inside = steps && `${formatCount(steps.done)} of ${formatCount(steps.total)}`;
  const count = `${formatCount(tasks.done)}/${plural(tasks.total, 'task')}`;
  const left = timeLeft(tasks) ?? (steps && timeLeft(steps));
  return `${stage}${title}: ${[count, rate, inside, steps?.detail, left].filter(Boolean).join(', ')}`;
}

/** Shows a run on standard error: lines that redraw on a terminal, plain lines in a log. */
export class Progress {
  readonly #activities = new Map<string, Activity>();
  readonly #started = new Map<string, number>();
  readonly #redraw = terminal?.createLogUpdate(process.stderr, { showCursor: true });
  readonly #timer = setInterval(() => this.#show(), this.#redraw ? REDRAW_MS : LOG_INTERVAL_MS);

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
    } else if (event.type === 'progress' && activity) {
      const isNewTask = !activity.steps || event.done < activity.steps.done;
      const gauge = isNewTask ? newGauge(event.done, event.total) : activity.steps;
      activity.steps = { ...(gauge as Gauge), done: event.done, detail: event.detail };
    } else if (event.type === 'phase') {
      if (!this.#started.has(stage)) this.#started.set(stage, performance.now());
      const tasks = event.done === 0 || !activity ? newGauge(0, event.total) : activity.tasks;
      const title = event.followers.map((follower) => ` + ${follower}`).join('') || ` (${event.phase})`;
      this.#activities.set(stage, { title, bytesDone: event.bytesDone, tasks: { ...tasks, done: event.done } });
    } else if (event.type === 'finished') {
      this.#activities.delete(stage);
      const started = this.#started.get(stage);
      const time = started === undefined ? '' : ` in ${formatDuration((performance.now() - started) / 1000)}`;
      if (event.report.ran > 0) this.#say(`${stage}: ${plural(event.report.rows, 'row')}${time}`);
    }
  }

  close(): void {
    clearInterval(this.#timer);
    this.#redraw?.clear();
  }
}
