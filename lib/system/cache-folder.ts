import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where affinage keeps what belongs to the machine and not to one project, such as TensorFlow. */
export function cacheFolder(): string {
  const platformCache =
    process.platform === 'darwin' ? join(homedir(), 'Library', 'Caches') : join(homedir(), '.cache');
  return join(process.env.XDG_CACHE_HOME || platformCache, 'affinage');
}
