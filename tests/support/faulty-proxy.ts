import { once } from 'node:events';
import {
  Agent,
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface Passage {
  method: string;
  /** With its query. */
  path: string;
  headers: IncomingHttpHeaders;
}

/** What becomes of one request. */
export interface Treatment {
  /** Answers in the server's place, with an error of S3's form. `{ status: 503, code: 'SlowDown' }` throttles. */
  status?: number;
  code?: string;
  headers?: Record<string, string>;
  /** Drops the connection before the server has the request, or once the server has carried it out. */
  drops?: 'request' | 'answer';
  /** Drops the connection after this many bytes of the answer's body. */
  cutAfter?: number;
}

export const FAULTS: Treatment[] = [
  { status: 503, code: 'SlowDown' },
  { drops: 'request' },
  { cutAfter: 100 },
  { drops: 'answer' },
];

/** Stands on loopback in front of a server, to delay, drop, throttle and count. Give its `url` as the endpoint. */
export class FaultyProxy {
  url = '';
  delayMs = 0;
  treat: (passage: Passage) => Treatment | undefined | Promise<Treatment | undefined> = () => undefined;
  requests: Passage[] = [];
  /** The bytes of the bodies that went to the server, and that came from it. */
  uploaded = 0;
  downloaded = 0;
  mostInFlight = 0;
  #inFlight = 0;
  readonly #agent = new Agent({ keepAlive: true });
  readonly #server = createServer((incoming, outgoing) => this.#pass(incoming, outgoing));

  private constructor(private readonly target: URL) {}

  static async start(target: string) {
    const proxy = new FaultyProxy(new URL(target));
    await once(proxy.#server.listen(0, '127.0.0.1').unref(), 'listening');
    proxy.url = `http://127.0.0.1:${(proxy.#server.address() as AddressInfo).port}`;
    return proxy;
  }

  /** Makes it faithful again, and starts the counts afresh. */
  reset() {
    Object.assign(this, {
      treat: () => undefined,
      delayMs: 0,
      requests: [],
      uploaded: 0,
      downloaded: 0,
      mostInFlight: 0,
    });
  }

  /** From now on, one request in `period` is throttled, dropped or cut short, each in turn. */
  misbehave(period = 3) {
    let count = 0;
    this.treat = () => (++count % period === 0 ? FAULTS[(count / period) % FAULTS.length] : undefined);
  }

  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
    this.#agent.destroy();
  }

  async #pass(incoming: IncomingMessage, outgoing: ServerResponse) {
    const passage = { method: incoming.method ?? '', path: incoming.url ?? '', headers: incoming.headers };
    this.requests.push(passage);
    this.mostInFlight = Math.max(this.mostInFlight, ++this.#inFlight);
    outgoing.on('close', () => this.#inFlight--);
    if (this.delayMs) await sleep(this.delayMs);
    const treatment = (await this.treat(passage)) ?? {};
    if (treatment.drops === 'request' || outgoing.destroyed) return outgoing.destroy();
    if (treatment.status) {
      const body = `<?xml version="1.0"?><Error><Code>${treatment.code}</Code><Message>No.</Message></Error>`;
      return incoming
        .resume()
        .on('end', () => outgoing.writeHead(treatment.status as number, treatment.headers).end(body));
    }
    // The header Host stays as it is, since the signature covers it.
    const { hostname, port } = this.target;
    const onward = request({ ...passage, hostname, port, agent: this.#agent }, (answer) =>
      this.#relay(answer, outgoing, treatment),
    );
    onward.on('error', () => outgoing.destroy());
    outgoing.on('close', () => outgoing.writableFinished || onward.destroy());
    incoming.on('data', (chunk) => {
      this.uploaded += chunk.length;
    });
    return incoming.pipe(onward);
  }

  async #relay(answer: IncomingMessage, outgoing: ServerResponse, { drops, cutAfter = Infinity }: Treatment) {
    let left = cutAfter;
    try {
      if (drops !== 'answer') outgoing.writeHead(answer.statusCode as number, answer.headers);
      for await (const chunk of answer) {
        if (drops === 'answer') continue;
        const part = chunk.subarray(0, Math.min(chunk.length, left));
        this.downloaded += part.length;
        left -= part.length;
        await new Promise((resolve) => outgoing.write(part, resolve));
        // The pause lets the client take in what was sent.
        if (part.length < chunk.length) return sleep(30).then(() => outgoing.destroy());
      }
      return drops === 'answer' ? outgoing.destroy() : outgoing.end();
    } catch {
      return outgoing.destroy();
    }
  }
}
