import { hostname } from 'node:os';
import { Crash, DataError } from '../../../messages/errors.js';
import { plural } from '../../../messages/units.js';
import { coresForModel } from '../cores.js';
import type { RuntimeOptions } from '../options.js';
import type { Hardware, MemorySetting, Runtime } from '../runtime.js';
import { Drivers } from './drivers.js';
import { countNodes, launchesFor } from './launch.js';
import { PyTorchSession } from './session.js';
import { findPython } from './setup.js';

/** A Python on a cluster's shared disk can take minutes to import PyTorch. */
const JOIN_MINUTES = 10;

interface DeviceFacts extends Omit<Hardware, 'ranks'> {
  readonly version: string;
  /** Where the first rank waits for the others. */
  readonly port?: number;
}

/** Has every rank find its device, then meet the others. */
async function rendezvous(drivers: Drivers, options: { nodes: number }): Promise<DeviceFacts[]> {
  const facts: DeviceFacts[] = [];
  const giveUp = (): void => {
    const started = `${facts.filter(Boolean).length} of PyTorch's ${drivers.count} processes started`;
    drivers.fail(new Crash(`${started}, and they had not met after ${JOIN_MINUTES} minutes`));
  };
  const timer = setTimeout(giveUp, JOIN_MINUTES * 60_000);
  try {
    await drivers.each(async (rank) => {
      const reply = await drivers.ask(rank, { ...options, rank });
      facts[rank] = reply.header as unknown as DeviceFacts;
      return reply;
    });
    if (facts.some(({ kind }) => kind !== facts[0].kind))
      throw new DataError('some of the nodes have a GPU and some have none. Set device, and resources.gpus');
    const host = options.nodes > 1 ? process.env.MASTER_ADDR || hostname() : '127.0.0.1';
    const [{ header }] = await drivers.each((rank) => drivers.ask(rank, { host, port: facts[0].port ?? 0 }));
    if (header.ranks !== drivers.count)
      throw new DataError(`${drivers.count} devices were asked for, and ${header.ranks} joined`);
    return facts;
  } finally {
    clearTimeout(timer);
  }
}

function describe({ kind, name = kind, ranks }: Hardware, nodes: number, threads: number): string {
  const where = nodes > 1 ? ` of ${nodes} nodes` : '';
  if (kind !== 'cpu') return `${ranks > 1 ? `${ranks} GPUs` : 'the GPU'} (${name})${where}`;
  return `the CPU${where} (${ranks > 1 ? `${ranks} processes of ` : ''}${plural(threads, 'thread')})`;
}

export async function startPyTorch(options: RuntimeOptions, memorySetting?: MemorySetting): Promise<Runtime> {
  const { device = 'auto', devices = 1, compile = false } = options;
  const nodes = countNodes();
  const threads = Math.max(1, Math.floor(coresForModel() / devices));
  const drivers = new Drivers(launchesFor(findPython(device), nodes, devices), memorySetting);
  const settings = { device, devices, nodes, threads, compile };
  const facts = await rendezvous(drivers, settings).catch(async (error) => {
    await drivers[Symbol.asyncDispose]();
    throw error;
  });
  const [{ kind, name, memory, version }] = facts;
  const leastMemory = memory && Math.min(...facts.map((one) => one.memory ?? memory));
  const hardware = { kind, name, memory: leastMemory, ranks: drivers.count };
  return {
    hardware,
    description: `${describe(hardware, nodes, threads)} with PyTorch ${version}`,
    takesAnyLength: true,
    hasFusedLayers: true,
    async load(program) {
      await drivers.each((rank) => drivers.ask(rank, { command: 'load', program }));
      return new PyTorchSession(program, drivers);
    },
    [Symbol.asyncDispose]: () => drivers[Symbol.asyncDispose](),
  };
}
