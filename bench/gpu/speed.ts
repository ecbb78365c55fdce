import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { formatCount } from '../../lib/messages/units.js';
import { type Check, type Machine, NotApplicable } from './check.js';
import { madeUpCorpus } from './made-up-corpus.js';
import type { Workspace } from './workspace.js';

/** Pre-training in bf16 beside transformers, on the same sequences. Each side is timed over its second lap of steps. */

const FULL = { size: 'base', pieces: 32_005, length: 512, documents: 200, batch: 128, lap: 20 };
const TINY = { size: 'tiny', pieces: 1000, length: 128, documents: 4, batch: 8, lap: 6 };
/** transformers scores every token, and the logits of a larger batch would fill most GPUs. */
const PEER_MICRO_BATCH = 64;
const PEER = 'transformers>=4.45';
const PEER_FOLDER = resolve('bench/.gpu-check/peer');

/** The speed in a run's log, at its last row. */
function lastLap(log: string): { rate: number; text: string } {
  const [, text, rate] = [...log.matchAll(/step \d+: .*?, (([\d,]+) tokens\/s.*)/g)].at(-1) ?? [];
  if (!text) throw new Error(`the log gives no speed:\n${log}`);
  return { rate: Number(rate.replaceAll(',', '')), text };
}

/** Installs transformers beside the Python, which stays as it is, unless that has its own. */
async function peerEnvironment(workspace: Workspace, python: string): Promise<Record<string, string>> {
  const environment = { PYTHONPATH: [process.env.PYTHONPATH, PEER_FOLDER].filter(Boolean).join(':') };
  await workspace
    .execute([python, '-c', 'import transformers'], { environment })
    .catch(() => workspace.execute([python, '-m', 'pip', 'install', '--quiet', '--target', PEER_FOLDER, PEER]));
  return environment;
}

export function speedChecks({ device, python }: Machine): Check[] {
  const shape = device === 'cpu' ? TINY : FULL;
  const { size, length, batch, lap } = shape;
  const workspace = madeUpCorpus(shape);
  const model = { use: 'train', from: 'shards', size, batch, dropout: 0.1, 'learning-rate': 1e-4, runtime: 'pytorch' };
  const peerRates = new Map<boolean, number>();

  async function theirs(compile: boolean): Promise<string> {
    await workspace.run('untrained', { ...model, device, steps: 0 });
    const sequences = await workspace.rows('shards');
    const job = { folder: await workspace.path('untrained'), sequences, device, batch, lap, compile };
    const file = workspace.write('job.json', JSON.stringify({ ...job, microBatch: PEER_MICRO_BATCH }));
    const environment = await peerEnvironment(workspace, python);
    const { stdout } = await workspace.execute([python, resolve('bench/gpu/peer.py'), file], { environment });
    const { rate, version } = JSON.parse(stdout.trimEnd().split('\n').at(-1) as string);
    peerRates.set(compile, rate);
    return `${formatCount(Math.round(rate))} tokens/s, with transformers ${version}`;
  }

  async function ours(compile: boolean): Promise<string> {
    const stage = { ...model, device, precision: 'bf16', steps: 2 * lap, 'log-every': lap, compile };
    const { rate, text } = lastLap(await workspace.run(compile ? 'compiled' : 'eager', stage));
    const peerRate = peerRates.get(compile);
    return peerRate ? `${text}, ${(rate / peerRate).toFixed(2)} times transformers` : text;
  }

  return [false, true].flatMap((compile) => {
    const work = `${size} at length ${length} in bf16, ${compile ? 'compiled' : 'eager'}`;
    return [
      { name: `transformers: ${work}`, run: () => theirs(compile) },
      { name: `affinage: ${work}`, run: () => ours(compile) },
    ];
  });
}

/** How fast batches reach a driver that does no arithmetic, with every process and thread on one core. */
export function feedingCheck({ python }: Machine): Check {
  async function run(): Promise<string> {
    if (process.platform !== 'linux') throw new NotApplicable('it needs taskset');
    const workspace = madeUpCorpus(FULL);
    const script = '#!/bin/sh\nexec "$IDLE_PYTHON" "$IDLE_DRIVER" "$@"\n';
    const environment = {
      AFFINAGE_PYTHON: workspace.write('idle-python', script, 0o755),
      IDLE_PYTHON: python,
      IDLE_DRIVER: resolve('bench/gpu/idle_driver.py'),
    };
    const steps = { steps: 200, 'log-every': 100, batch: FULL.batch, 'micro-batch': FULL.batch };
    const stage = { use: 'train', from: 'shards', size: 'tiny', runtime: 'pytorch', ...steps };
    const core = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] as string;
    return lastLap(await workspace.run('fed', stage, { environment, prefix: ['taskset', '--cpu-list', core] })).text;
  }
  return { name: `Batches of length ${FULL.length} to an idle driver, on one core`, run };
}
