import { availableParallelism } from 'node:os';

/** The executor's share for this process. It is counted where the task runs, since a cluster's job has its own cores. */
export function coresForModel(): number {
  return Number(process.env.AFFINAGE_CORES ?? availableParallelism());
}
