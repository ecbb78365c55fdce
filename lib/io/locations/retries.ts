import { setTimeout as sleep } from 'node:timers/promises';
import { DataError, messageOf } from '../../messages/errors.js';
import { LocationError } from './location.js';

/** How long a server that throttles, fails or is silent is waited for. */
export interface Patience {
  /** Tries in a row that bring no new byte. */
  readonly tries: number;
  /** The same for a host that has never answered, which is more likely misspelt or out of reach than busy. */
  readonly triesUnanswered: number;
  readonly silenceMs: number;
}

/** About five minutes of throttling: for files that a run cannot do without. */
export const PATIENT: Patience = { tries: 13, triesUnanswered: 4, silenceMs: 60_000 };

/** For what a run can do without. It leaves a closed port at once, and a silent host within ten seconds. */
export const HASTY: Patience = { tries: 6, triesUnanswered: 2, silenceMs: 4000 };

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 60_000;

/** The server is throttling or failing, and may do better later. */
export class Busy extends Error {
  constructor(
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export function isPassing(status: number): boolean {
  return status === 408 || status === 429 || status >= 500;
}

/** An error from connecting to a host of several addresses has a code and no message. */
export function causeOf(error: unknown): string {
  return messageOf(error) || String((error as NodeJS.ErrnoException).code);
}

/** Jitter keeps the workers that one outage stopped from all coming back at once. */
function backOffMs(failures: number): number {
  return Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** (failures - 1)) * (1 - Math.random() / 4);
}

/** Slurm names the node in a job's environment. */
function adviceOnNode(): string {
  const node = process.env.SLURMD_NODENAME;
  if (!node) return '';
  return (
    `. This ran on the compute node ${node}, and such nodes often have no internet. Set https_proxy to the site's ` +
    'proxy, or first run this stage on the login node, without --executor slurm and with "store: true"'
  );
}

export interface Progress {
  readonly failures: number;
  readonly isAnswered: boolean;
  /** The bytes that a download has so far. */
  readonly received?: number;
}

/** Waits until the next try is due, or throws if there is to be none. A `DataError` is final. */
export async function waitToRetry(
  address: string,
  error: unknown,
  { failures, received, isAnswered }: Progress,
  { signal, patience = PATIENT }: { signal?: AbortSignal; patience?: Patience },
): Promise<void> {
  signal?.throwIfAborted();
  if (error instanceof DataError) throw error;
  if (failures >= (isAnswered ? patience.tries : patience.triesUnanswered)) {
    const place = received === undefined ? '' : ` at byte ${received}`;
    const cause = causeOf(error) + (isAnswered ? '' : adviceOnNode());
    throw new LocationError('unreachable', address, `gave up${place} after ${failures} tries: ${cause}`);
  }
  const asked = error instanceof Busy ? error.retryAfterMs : undefined;
  await sleep(Math.max(asked ?? 0, backOffMs(failures)), undefined, { signal });
}
