import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeEvents, encodeHeader, encodeScalars, type ScalarEvent } from '../../lib/formats/tensorboard.js';
import type { Metrics } from '../../lib/model/training-metrics.js';

const WRITER = 'affinage';
const OWN_NAME = /^events\.out\.tfevents\.\d+\.\d{3}\.affinage\.[\da-f]{8}$/;

/** TensorBoard reads a folder's files in the order of their names. */
function newName(seconds: number): string {
  return `events.out.tfevents.${seconds.toFixed(3)}.${WRITER}.${randomUUID().slice(0, 8)}`;
}

/** The files in a folder whose name and header both say that affinage wrote them, from the oldest. */
function ownFiles(folder: string): { path: string; scalars: ScalarEvent[] }[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const names = entries.filter((entry) => entry.isFile() && OWN_NAME.test(entry.name)).map(({ name }) => name);
  return names
    .sort()
    .map((name) => ({ path: join(folder, name), ...decodeEvents(readFileSync(join(folder, name))) }))
    .filter(({ writer }) => writer === WRITER);
}

function byStep(events: readonly ScalarEvent[]): Map<number, ScalarEvent> {
  return new Map(events.map((event) => [event.step, event]));
}

/** The event that has these figures already, with its time and perhaps its speed, which no log keeps. */
function eventWith(events: ReadonlyMap<number, ScalarEvent>, { step, values }: Metrics): ScalarEvent | undefined {
  const event = events.get(step);
  return Object.entries(values).every(([name, value]) => event?.values[name] === Math.fround(value))
    ? event
    : undefined;
}

/** One run's folder. It has one file of ours, which each attempt at the run replaces, so that no step is there twice. */
export class Curve {
  #file?: number;
  #lastStep = Number.POSITIVE_INFINITY;
  #replaced = new Map<number, ScalarEvent>();

  constructor(private readonly folder: string) {}

  add(metrics: Metrics): void {
    if (metrics.step <= this.#lastStep) this.#begin();
    this.#lastStep = metrics.step;
    const event = eventWith(this.#replaced, metrics) ?? { ...metrics, time: Date.now() / 1000 };
    writeFileSync(this.#file as number, encodeScalars(event));
  }

  /** Makes it the curve of a finished run, unless it is that already. */
  complete(log: readonly Metrics[]): void {
    this.close();
    const held = ownFiles(this.folder).flatMap(({ scalars }) => scalars);
    const events = byStep(held);
    if (held.length === log.length && log.every((metrics) => eventWith(events, metrics))) return;
    for (const metrics of log) this.add(metrics);
    this.close();
  }

  #begin(): void {
    this.close();
    const earlier = ownFiles(this.folder);
    this.#replaced = byStep(earlier.flatMap(({ scalars }) => scalars));
    const now = Date.now() / 1000;
    mkdirSync(this.folder, { recursive: true });
    this.#file = openSync(join(this.folder, newName(now)), 'wx');
    writeFileSync(this.#file, encodeHeader(now, WRITER));
    for (const { path } of earlier) rmSync(path, { force: true });
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
    this.#lastStep = Number.POSITIVE_INFINITY;
  }
}
