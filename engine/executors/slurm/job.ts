import { hostname } from 'node:os';
import { withoutSecrets } from '../../../lib/messages/secrets.js';
import { announce, newRunId } from '../../store/live-runs.js';
import { Store } from '../../store/store.js';
import { LocalExecutor } from '../local.js';
import { JobArray } from './array.js';
import { KEY_VARIABLE } from './sealing.js';

/** A Slurm job's entry point: runs its bundle of tasks on the cores it was given, and reports each. */

// What a user's stage prints on a worker thread goes through these streams to the job's log.
for (const stream of [process.stdout, process.stderr]) {
  const write = stream.write.bind(stream);
  stream.write = (chunk: string | Uint8Array, ...rest: never[]): boolean =>
    write(withoutSecrets(Buffer.from(chunk).toString()), ...rest);
}

const array = new JobArray(process.argv[2]);
const job = Number(process.env.SLURM_ARRAY_TASK_ID ?? 0);
process.env.SLURMD_NODENAME ||= hostname();
const tasks = array.tasks(job, process.env[KEY_VARIABLE]);
delete process.env[KEY_VARIABLE];
// Slurm's own count may be that of a larger allocation which the user runs affinage in.
process.env.AFFINAGE_NODES = String(tasks[0].resources?.nodes ?? 1);
// A job outlives a command that is killed, so it owns its temporary files.
const store = new Store(tasks[0].store.root, newRunId());
const leave = announce(store);
const executor = new LocalExecutor(Number(process.env.SLURM_CPUS_PER_TASK ?? 1));

let isPreempted = false;
process.on('SIGTERM', async () => {
  isPreempted = true;
  await executor.saveWork();
  await executor.stop();
  leave();
  process.exit(1);
});

await Promise.all(
  tasks.map(async (task) => {
    const { key } = task;
    const start = (): boolean => {
      array.report(job, { key, hasStarted: true });
      return !isPreempted;
    };
    const outcome = await executor.execute({ ...task, store }, (event) => array.report(job, { key, event }), start);
    // A task that was cut short has no outcome, which gets it submitted again.
    if (!isPreempted) array.report(job, { key, outcome });
  }),
);
await executor.stop();
leave();
