import PQueue from 'p-queue';
import { memoised } from '../algorithms/collections.js';
import { isListedRemotely, isOnS3, isUrl } from '../messages/paths.js';
import { serviceAt } from './services.js';

/** How many requests a host may have from us at once. */
export interface DownloadLimit {
  readonly host: string;
  readonly most: number;
}

const queues = new Map<string, PQueue>();

/**
 * The limit that the user has chosen, or else the stage's, or else the service's. The last two are what public web
 * servers ask for, so they do not hold for a bucket or the hub, each of which counts as one host.
 */
export function downloadLimitAt(location: string, chosen?: number, ofStage?: number): DownloadLimit | undefined {
  if (isListedRemotely(location)) {
    const host = isOnS3(location) ? `s3://${location.split('/')[2]}` : 'hf://';
    return chosen === undefined ? undefined : { host, most: chosen };
  }
  if (!isUrl(location) || !URL.canParse(location)) return undefined;
  const url = new URL(location);
  const most = chosen ?? ofStage ?? serviceAt(url)?.downloadsAtOnce;
  return most === undefined ? undefined : { host: url.host, most };
}

/** Waits for a turn at the host. Where limits differ, the lowest holds until the host is idle. */
export function withinLimit<Value>(
  limit: DownloadLimit | undefined,
  work: () => Promise<Value>,
  priority = 0,
): Promise<Value> {
  if (!limit) return work();
  const queue = memoised(queues, limit.host, () => new PQueue());
  queue.concurrency = queue.pending > 0 ? Math.min(queue.concurrency, limit.most) : limit.most;
  return queue.add(work, { priority });
}

/** A question to a host counts as a download. It is short, so it goes before those that wait. */
export function askInTurn<Value>(url: string, chosen: number | undefined, ask: () => Promise<Value>): Promise<Value> {
  return withinLimit(downloadLimitAt(url, chosen), ask, 1);
}
