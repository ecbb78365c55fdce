import { importFromBundle } from '../../lib/system/bundle.js';

/** A worker thread's entry point. */
export default (await importFromBundle(new URL('thread-task.js', import.meta.url))).default;
