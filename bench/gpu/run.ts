import { execFileSync } from 'node:child_process';
import { messageOf } from '../../lib/messages/errors.js';
import { findPython } from '../../lib/model/runtimes/pytorch/setup.js';
import { type Check, type Machine, NotApplicable } from './check.js';
import { correctnessChecks } from './correctness.js';
import { feedingCheck, speedChecks } from './speed.js';
import { deadline, Workspace } from './workspace.js';

/** `make gpu-check`. It fails if a result is wrong or missing. Speeds are reported and not judged. */

async function cellsOf({ run }: Check): Promise<[outcome: string, detail: string]> {
  try {
    return ['ok', await run()];
  } catch (error) {
    if (deadline.aborted) return ['FAILED', 'the time was over'];
    if (error instanceof NotApplicable) return ['not run', error.message];
    console.error(messageOf(error));
    return ['FAILED', messageOf(error).split('\n').at(-1) as string];
  }
}

const device = (process.env.DEVICE || (process.platform === 'darwin' ? 'mps' : 'cuda')) as Machine['device'];
const selfTest = await new Workspace()
  .affinage(['setup', '--check', '--runtime', 'pytorch', '--device', device])
  .catch((error) => {
    console.error(messageOf(error));
    process.exit(1);
  });
console.error(selfTest.stdout.trim());

const python = findPython(device);
const gpus = Number(execFileSync(python, ['-c', 'import torch; print(torch.cuda.device_count())']));
const machine = { device, python, gpus };
const checks = [...correctnessChecks(machine), feedingCheck(machine), ...speedChecks(machine)];

// Rows are printed as they come, so that a run that is cut short still shows something.
console.log('| Check | Outcome | Measured | Seconds |\n|---|---|---|--:|');
for (const check of checks.filter(({ name }) => name.includes(process.env.ONLY ?? ''))) {
  const started = performance.now();
  const [outcome, detail] = await cellsOf(check);
  console.log(`| ${check.name} | ${outcome} | ${detail} | ${Math.round((performance.now() - started) / 1000)} |`);
  if (outcome === 'FAILED') process.exitCode = 1;
}
