import { withoutSecrets } from '../../lib/messages/secrets.js';
import type { Work } from './spec.js';

/** Files of the same content share a task, so its record must not name the one that happened to be read. */
const SOURCE = '{source}: ';

function prefixOf({ input }: Work): string | undefined {
  return 'source' in input ? `${input.source.location}: ` : undefined;
}

export function recordedWarning(warning: string, work: Work): string {
  const prefix = prefixOf(work);
  return prefix && warning.startsWith(prefix) ? SOURCE + warning.slice(prefix.length) : warning;
}

export function shownWarning(recorded: string, work: Work): string {
  const prefix = prefixOf(work);
  return prefix && recorded.startsWith(SOURCE) ? withoutSecrets(prefix) + recorded.slice(SOURCE.length) : recorded;
}
