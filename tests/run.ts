import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import glob from 'fast-glob';
import PQueue from 'p-queue';
import { ROOT } from './support/project.js';

// Runs each uvu file in a process of its own, several at once, and adds up their counts.
// Arguments pick the files whose paths contain them.

const wanted = process.argv.slice(2);
const pattern = wanted.length > 0 ? 'tests/**/*.{test,long,slow}.ts' : 'tests/**/*.test.ts';
const files = (await glob(pattern, { cwd: ROOT })).filter(
  (file) => wanted.length === 0 || wanted.some((part) => file.includes(part)),
);
const totals = { passed: 0, failed: 0, skipped: 0 };

function runFile(file: string) {
  const started = performance.now();
  const options = { cwd: ROOT, env: { ...process.env, FORCE_COLOR: '0' }, maxBuffer: 2 ** 26 };
  return new Promise<void>((resolve) => {
    execFile(process.execPath, ['--import', 'tsx', file], options, (error, stdout, stderr) => {
      const [total, passed, skipped] = ['Total', 'Passed', 'Skipped'].map((name) =>
        Number(new RegExp(`${name}: +(\\d+)`).exec(stdout)?.[1] ?? 0),
      );
      // A file that crashes, or ends before its summary, counts as a failure.
      const failed = total - passed || (error || total + skipped === 0 ? 1 : 0);
      totals.passed += passed;
      totals.failed += failed;
      totals.skipped += skipped;
      console.log(
        `${failed ? 'FAIL' : 'ok  '} ${file} (${passed}/${total}, ${((performance.now() - started) / 1000).toFixed(1)} s)`,
      );
      if (failed) console.log(stdout, stderr);
      resolve();
    });
  });
}

await new PQueue({ concurrency: availableParallelism() }).addAll(files.sort().map((file) => () => runFile(file)));
console.log(`${totals.passed} passed, ${totals.failed} failed, ${totals.skipped} skipped`);
process.exitCode = totals.failed > 0 || totals.passed === 0 ? 1 : 0;
