import { type MessagePort, parentPort } from 'node:worker_threads';
import { askKeeperAt } from '../../lib/system/held-once.js';
import { runTask } from '../task/run-task.js';
import type { TaskOutcome, TaskSpec } from '../task/spec.js';

// V8 discards all compiled code that reads a typed array when a buffer is first detached, as one is whenever the memory
// of a WebAssembly kernel grows. That costs nothing if it happens before any is compiled.
const detached = new ArrayBuffer(0);
structuredClone(detached, { transfer: [detached] });

/** Runs one task on a worker thread. Threads are stopped from outside, so their signal never fires. */
export default async function runOnThread(given: { task: TaskSpec; keeper?: MessagePort }): Promise<TaskOutcome> {
  askKeeperAt(given.keeper);
  try {
    return await runTask(given.task, new AbortController().signal, (event) => parentPort?.postMessage({ event }));
  } finally {
    given.keeper?.close();
  }
}
