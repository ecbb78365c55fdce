import { DataError } from '../messages/errors.js';

/**
 * A fault in a file's own bytes, which `on-error: skip` may pass over, unlike a failed download or disk.
 * Its message gives the place and the cause. Whoever opened the file adds the name.
 */
export class Damage extends DataError {}

export function truncated(codec: string, offset: number): Damage {
  return new Damage(`byte ${offset}: the file is truncated: its ${codec} data ends unexpectedly`);
}

/** A sound file that our decoder cannot unpack. */
export function unsupported(codec: string, offset: number, cause: string, command: string): Damage {
  return new Damage(`near byte ${offset}: this ${codec} data ${cause}. Pack it again, as with: ${command}`);
}

export function corrupt(codec: string, offset: number, cause: string): Damage {
  return new Damage(`near byte ${offset}: corrupt ${codec} data (${cause})`);
}
