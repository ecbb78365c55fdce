import type { S3ClientConfig } from '@aws-sdk/client-s3';
import { buildQueryString, type HttpRequest, HttpResponse } from '@smithy/core/protocols';
import type { Dispatcher } from 'undici';
import { dispatcherFor } from '../dispatchers.js';
import { proxyFor } from '../proxy.js';
import type { Patience } from './retries.js';

/** A server may take this long to store a large body, or to join the parts of an upload. */
const STORING_MS = 60_000;
const LARGE_BODY_BYTES = 2 ** 20;

/** Carries the library's requests as all others are carried. Its own transport ignores `https_proxy`. */
export function requestHandler({ silenceMs }: Patience): S3ClientConfig['requestHandler'] {
  return {
    async handle(request: HttpRequest, { abortSignal }: { abortSignal?: AbortSignal } = {}) {
      const { protocol, hostname, port, path, method, headers, body } = request;
      const origin = new URL(`${protocol}//${hostname}${port ? `:${port}` : ''}`);
      const query = buildQueryString(request.query);
      const dispatcher = await dispatcherFor(proxyFor(origin), silenceMs);
      const isSlow = method === 'POST' || body?.length > LARGE_BODY_BYTES;
      const timeout = isSlow ? Math.max(silenceMs, STORING_MS) : silenceMs;
      const response = await dispatcher.request({
        origin,
        path: query ? `${path}?${query}` : path,
        method: method as Dispatcher.HttpMethod,
        headers,
        body,
        signal: abortSignal,
        headersTimeout: timeout,
        bodyTimeout: timeout,
        // undici would close the connection after each HEAD.
        reset: false,
      });
      // The library may drop a body without reading it.
      response.body.on('error', () => {});
      // The library would take a connection that drops during the text of a refusal for the refusal itself.
      const answer = response.statusCode < 300 ? response.body : Buffer.from(await response.body.arrayBuffer());
      const answered = Object.entries(response.headers).map(([name, value]) => [name, String(value)]);
      return { response: new HttpResponse({ ...response, body: answer, headers: Object.fromEntries(answered) }) };
    },
  };
}
