import type { Dispatcher } from 'undici';
import { memoised } from '../algorithms/collections.js';
import { agentOptions, type ProxyServer } from './proxy.js';

const LONGEST_CONNECTING_MS = 10_000;

const pools = new Map<string, Dispatcher>();

/** The pool of connections for a proxy, or for none. It opens as many as there are requests at once. */
export async function dispatcherFor(proxy: ProxyServer | undefined, silenceMs: number): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import('undici');
  const connectTimeout = Math.min(silenceMs, LONGEST_CONNECTING_MS);
  return memoised(pools, `${connectTimeout} ${proxy?.url.href}`, () =>
    proxy ? new ProxyAgent({ ...agentOptions(proxy), connectTimeout }) : new Agent({ connectTimeout }),
  );
}
