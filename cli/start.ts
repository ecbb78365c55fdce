import { CommanderError } from 'commander';
import { UserError } from '../lib/messages/errors.js';
import { systemMessage } from '../lib/messages/system-errors.js';
import { program } from './commands.js';
import { tell } from './terminal.js';

const FAILED = 1;
const WRONG_COMMAND = 2;

/** Shows an error, and returns the exit status that it calls for. */
function show(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_COMMAND;
  if (error instanceof AggregateError) {
    // The tasks of a stage often all fail for one cause.
    const distinct = new Map(error.errors.map((one) => [String(one), one]));
    return Math.max(...[...distinct.values()].map(show));
  }
  const message = error instanceof UserError ? error.message : systemMessage(error);
  tell(`error: ${message ?? (error as Error)?.stack ?? error}`);
  return error instanceof UserError ? error.exitStatus : FAILED;
}

// A reader such as `head` may leave early. That neither stops a run nor changes how it ends.
process.stdout.on('error', (error) => {
  if (error.code !== 'EPIPE') process.exitCode = show(error);
});
process.stderr.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = show(error);
}
