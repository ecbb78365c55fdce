import { startRuntime } from '../../../dist/lib/model/runtimes/start.js';
import { job } from './section.js';

/** The runtime starts before the timed section, as the peers import their libraries before theirs. */
export async function withRuntime(work) {
  const runtime = await startRuntime({ runtime: job.runtime, compile: job.compile });
  await work(runtime);
  await runtime[Symbol.asyncDispose]();
}
