import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { HUB_VARIABLES } from '../../../lib/io/hub.js';
import { PROXY_VARIABLES } from '../../../lib/io/proxy.js';
import { awsVariables, CONTACT_VARIABLE } from '../../../lib/io/services.js';
import type { Store } from '../../store/store.js';
import type { TaskSpec } from '../../task/spec.js';
import { JobArray } from './array.js';
import { downloadsPerJob } from './bundles.js';
import { arrayLimit, type Caller, QueueFull, queuedJobs, submitArray } from './commands.js';
import { hasSecrets, KEY_VARIABLE, newKey } from './sealing.js';

const JOB_ENTRY_POINT = fileURLToPath(new URL('job.js', import.meta.url));
/** What a job's requests depend on. They are exported even where the site exports nothing. */
const NETWORK_VARIABLES = [...PROXY_VARIABLES, 'NODE_EXTRA_CA_CERTS', CONTACT_VARIABLE, ...HUB_VARIABLES];
/** How long to wait for room in a queue that only other users' jobs fill. */
const SHARED_WAIT_MS = 3_600_000;

type Bundles = readonly (readonly TaskSpec[])[];

/** A job gets its share of a host's limit on downloads. */
function inJob(task: TaskSpec): TaskSpec {
  return { ...task, downloadLimit: task.downloadLimit && { ...task.downloadLimit, most: downloadsPerJob(task) } };
}

/**
 * Submits arrays of a size that the site takes. `MaxSubmitJobs` may be set on a partition, a QOS, a user or any account
 * above them, and counts other jobs too. So the room is found by halving an array that is refused for it.
 */
export class Submitter {
  /** The names of arrays whose `sbatch` was cut short. The controller may have taken them. */
  readonly interrupted: string[] = [];
  #arrayLimit?: number;
  #room = Number.POSITIVE_INFINITY;
  /** When one job was first refused although the user had none in the queue. */
  #refusedAloneAt?: number;
  #hasToldOfWait = false;

  constructor(
    private readonly store: Store,
    private readonly caller: Caller,
  ) {}

  /** The most jobs that the next array should have. */
  async mostJobs(): Promise<number> {
    this.#arrayLimit ??= await arrayLimit(this.caller);
    return Math.min(this.#room, this.#arrayLimit || 1);
  }

  /** Submits the first jobs, as many as have room. Gives nothing if the queue is full, and throws if waiting cannot help. */
  async submit(bundles: Bundles, mostAtOnce?: number): Promise<{ array: JobArray; jobs: number } | undefined> {
    for (let jobs = bundles.length; ; jobs = this.#room) {
      try {
        const array = await this.#submitAll(bundles.slice(0, jobs), mostAtOnce);
        this.#room *= 2;
        this.#refusedAloneAt = undefined;
        return { array, jobs };
      } catch (error) {
        if (!(error instanceof QueueFull)) throw error;
        this.#room = Math.ceil(jobs / 2);
        if (jobs > 1) continue;
        await this.#checkWorthWaiting(error);
        return undefined;
      }
    }
  }

  /** It takes a second refusal to be sure, since the user's last job may have left the queue just after the first. */
  async #checkWorthWaiting(refusal: QueueFull): Promise<void> {
    const isAlone = (await queuedJobs(this.caller)).size === 0;
    const since = isAlone ? this.#refusedAloneAt : undefined;
    if (since !== undefined && (!refusal.isShared || performance.now() - since > SHARED_WAIT_MS)) throw refusal;
    this.#refusedAloneAt = isAlone ? (since ?? performance.now()) : undefined;
    if (this.#hasToldOfWait || (isAlone && !refusal.isShared)) return;
    this.#hasToldOfWait = true;
    this.caller.note(`waiting for room in the queue, since ${refusal.message}`);
  }

  async #submitAll(bundles: Bundles, mostAtOnce?: number): Promise<JobArray> {
    const tasks = bundles.map((bundle) => bundle.map(inJob));
    const sealingKey = hasSecrets(tasks) ? newKey() : undefined;
    const array = JobArray.create(join(this.store.root, 'slurm'), tasks, sealingKey);
    const names = [...NETWORK_VARIABLES, ...awsVariables()];
    const network = names.filter((name) => name in process.env).map((name) => [name, process.env[name]]);
    const submission = {
      name: array.name,
      folder: array.folder,
      jobs: this.#arrayLimit === 0 ? undefined : tasks.length,
      mostAtOnce,
      resources: tasks[0][0].resources ?? {},
      command: [process.execPath, JOB_ENTRY_POINT, array.folder],
      variables: { ...(sealingKey && { [KEY_VARIABLE]: sealingKey }), ...Object.fromEntries(network) },
    };
    try {
      await submitArray(submission, this.caller);
      return array;
    } catch (error) {
      if (this.caller.signal.aborted) this.interrupted.push(array.name);
      array.remove();
      throw error;
    }
  }
}
