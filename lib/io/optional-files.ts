import { readFileSync } from 'node:fs';
import { errorCode } from '../messages/system-errors.js';

/** The file's text, or nothing if it is absent. */
export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** JSON that affinage wrote. A text that a crash has torn counts as absent, since it can be made again. */
export function parseIfWhole<Value>(text: string | undefined): Value | undefined {
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    return undefined;
  }
}
