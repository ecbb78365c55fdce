import { fileURLToPath } from 'node:url';
import { DataError } from '../../../messages/errors.js';
import { plural } from '../../../messages/units.js';
import type { Launch } from './drivers.js';

/** How each rank's process is started. Those of other nodes run under srun, which carries their input and output. */

const DRIVER = fileURLToPath(new URL('driver', import.meta.url));

const DEFAULTS = {
  // Packed batches all differ in size, which would otherwise scatter a GPU's free memory.
  PYTORCH_CUDA_ALLOC_CONF: 'expandable_segments:True',
  // A step allocates and frees the same large blocks every time, so memory is kept, and in huge pages.
  GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=0x100000000',
};

/** The nodes that the stage asked Slurm for, all of which its job must have been given. */
export function countNodes(): number {
  const asked = Number(process.env.AFFINAGE_NODES ?? 1);
  const given = Number(process.env.SLURM_JOB_NUM_NODES ?? 1);
  if (given < asked) throw new DataError(`resources.nodes is ${asked}, but the job was given ${plural(given, 'node')}`);
  return asked;
}

export function launchesFor(python: string, nodes: number, devices: number): Launch[] {
  const environment = { ...DEFAULTS, ...process.env };
  const cpus = process.env.SLURM_CPUS_PER_TASK;
  const srun = [
    'srun',
    '--overlap',
    '--export=ALL',
    '--nodes=1',
    '--ntasks=1',
    ...(cpus ? [`--cpus-per-task=${cpus}`] : []),
  ];
  return Array.from({ length: nodes * devices }, (_, rank) => {
    const node = Math.floor(rank / devices);
    return { command: [...(node === 0 ? [] : [...srun, `--relative=${node}`]), python, DRIVER], environment };
  });
}
