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
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { parseIfWhole, readIfPresent } from '../../../lib/io/optional-files.js';
import { withoutSecrets } from '../../../lib/messages/secrets.js';
import { ownPaths, removeOwnFolder } from '../../store/ownership/in-store.js';
import type { Store } from '../../store/store.js';
import type { TaskEvent, TaskOutcome, TaskSpec } from '../../task/spec.js';
import { seal, unseal } from './sealing.js';

const LOG_CHARACTERS = 2000;
const KEYS_FILE = 'keys.json';
export const SCRIPT_FILE = 'job.sh';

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

  static allIn(store: Store): JobArray[] {
    return Array.from(ownPaths(store.root, 'slurm'), (folder) => new JobArray(folder));
  }

  /** With a `sealingKey`, the tasks are written encrypted. */
  static create(parent: string, bundles: readonly (readonly TaskSpec[])[], sealingKey?: string): JobArray {
    const array = new JobArray(join(parent, `affinage-${randomBytes(6).toString('hex')}`));
    mkdirSync(array.folder, { recursive: true });
    writeFileSync(join(array.folder, KEYS_FILE), JSON.stringify(bundles.map((tasks) => tasks.map(({ key }) => key))));
    for (const [job, tasks] of bundles.entries()) {
      const content = sealingKey ? seal(JSON.stringify(tasks), sealingKey) : tasks;
      writeFileSync(join(array.folder, `${job}.tasks`), JSON.stringify(content));
    }
    return array;
  }

  keysByJob(): string[][] {
    const keys = parseIfWhole(readIfPresent(join(this.folder, KEYS_FILE)));
    return Array.isArray(keys) ? keys : [];
  }

  tasks(job: number, sealingKey?: string): TaskSpec[] {
    const content = JSON.parse(readFileSync(join(this.folder, `${job}.tasks`), 'utf8'));
    return typeof content === 'string' ? JSON.parse(unseal(content, sealingKey)) : content;
  }

  report(job: number, entry: Entry): void {
    const line = JSON.stringify(entry, (_, value) => (typeof value === 'string' ? withoutSecrets(value) : value));
    appendFileSync(join(this.folder, `${job}.report`), `${line}\n`);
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
    removeOwnFolder(this.folder, 'slurm');
  }
}
