import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { parseIfWhole, readIfPresent } from '../../store/atomic.js';
import type { TaskEvent, TaskOutcome, TaskSpec } from '../../task/spec.js';

const LOG_CHARACTERS = 2000;

/** A line of a job's report. */
export interface Entry {
  readonly key: string;
  readonly hasStarted?: boolean;
  readonly event?: TaskEvent;
  readonly outcome?: TaskOutcome;
}

/** A job array's folder on the shared disk: for each job its tasks, its report and its log. Its name is the jobs' name. */
export class JobArray {
  readonly name: string;
  readonly #bytesRead = new Map<number, number>();

  constructor(readonly folder: string) {
    this.name = basename(folder);
  }

  static create(parent: string, bundles: readonly (readonly TaskSpec[])[]): JobArray {
    const array = new JobArray(join(parent, `affinage-${randomBytes(6).toString('hex')}`));
    mkdirSync(array.folder, { recursive: true });
    for (const [job, tasks] of bundles.entries())
      writeFileSync(join(array.folder, `${job}.tasks`), JSON.stringify(tasks));
    writeFileSync(join(array.folder, 'keys.json'), JSON.stringify(bundles.map((tasks) => tasks.map(({ key }) => key))));
    return array;
  }

  keysByJob(): string[][] {
    return parseIfWhole(readIfPresent(join(this.folder, 'keys.json'))) ?? [];
  }

  tasks(job: number): TaskSpec[] {
    return JSON.parse(readFileSync(join(this.folder, `${job}.tasks`), 'utf8'));
  }

  report(job: number, entry: Entry): void {
    appendFileSync(join(this.folder, `${job}.report`), `${JSON.stringify(entry)}\n`);
  }

  /** The whole lines that the job has added to its report since the last call. */
  news(job: number): Entry[] {
    const path = join(this.folder, `${job}.report`);
    if (!existsSync(path)) return [];
    const start = this.#bytesRead.get(job) ?? 0;
    const file = openSync(path, 'r');
    const added = Buffer.alloc(fstatSync(file).size - start);
    readSync(file, added, 0, added.length, start);
    closeSync(file);
    const end = added.lastIndexOf('\n') + 1;
    this.#bytesRead.set(job, start + end);
    return added
      .toString('utf8', 0, end)
      .split('\n')
      .flatMap((line) => parseIfWhole<Entry>(line) ?? []);
  }

  rewind(job: number): void {
    this.#bytesRead.delete(job);
  }

  log(job: number): string {
    return (readIfPresent(join(this.folder, `${job}.log`)) ?? '').slice(-LOG_CHARACTERS).trim();
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
