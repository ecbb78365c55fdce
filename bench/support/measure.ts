import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { StageReport } from '../../engine/schedule/events.js';

/** `AFFINAGE` may name the main.js of another build, such as an earlier release. */
const BIN = process.env.AFFINAGE ?? fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Loaded before the command, to report what its process used, worker threads included. */
const REPORTER = `data:text/javascript,
import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';
if (isMainThread) process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

export interface Measurement {
  readonly wallSeconds: number;
  readonly cpuSeconds: number;
  readonly peakBytes: number;
  readonly stages: Record<string, StageReport>;
}

export function measureRun(...args: string[]): Measurement {
  const started = performance.now();
  const { status, output } = spawnSync(process.execPath, ['--import', REPORTER, BIN, 'run', ...args, '--json'], {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`affinage run ${args.join(' ')} failed:\n${output[2]}`);
  const usage: NodeJS.ResourceUsage = JSON.parse(String(output[3]));
  return {
    wallSeconds: (performance.now() - started) / 1000,
    cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    peakBytes: usage.maxRSS * 1024,
    stages: JSON.parse(String(output[1])).stages,
  };
}

export function affinage(...args: string[]): string {
  return spawnSync(process.execPath, [BIN, ...args], { encoding: 'utf8', maxBuffer: 2 ** 30 }).stdout;
}
