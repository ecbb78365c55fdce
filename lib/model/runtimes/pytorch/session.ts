import type { Program } from '../../graph/program.js';
import { type Feed, type MicroBatch, type Outputs, Session, type Slot, type UpdateSettings } from '../session.js';
import type { Drivers } from './drivers.js';
import type { Reply } from './replies.js';

/** The micro-batches that a driver may hold beside the one that it works on, so that it never waits for the next. */
const MOST_AHEAD = 2;

export class PyTorchSession extends Session {
  readonly #unanswered: Promise<void>[] = [];
  #forwardPasses = 0;

  constructor(
    program: Program,
    private readonly drivers: Drivers,
  ) {
    super(program, drivers.count);
  }

  protected async backward(graph: string, byRank: readonly MicroBatch[], update?: UpdateSettings): Promise<void> {
    const replies = this.drivers.each((rank) => {
      const batch: MicroBatch | undefined = byRank[rank];
      const request = { command: 'backward', graph, seed: batch && [...batch.seed], update };
      return this.drivers.ask(rank, request, batch && this.#arraysOf(graph, batch.feed));
    });
    const answered = replies.then((all) => this.#takeLosses(all));
    // A failure is thrown when its turn comes.
    answered.catch(() => {});
    if (this.#unanswered.push(answered) > MOST_AHEAD) await this.#unanswered.shift();
  }

  protected async synchronise(): Promise<void> {
    await Promise.all(this.#unanswered.splice(0));
    this.#takeLosses(await this.drivers.each((rank) => this.drivers.ask(rank, { command: 'synchronise' })));
  }

  protected async forward(graph: string, feed: Feed): Promise<Outputs> {
    const rank = this.#forwardPasses++ % this.drivers.count;
    const { arrays } = await this.drivers.ask(rank, { command: 'forward', graph }, this.#arraysOf(graph, feed));
    return Object.fromEntries(Object.keys(this.program.graphs[graph].outputs).map((name, at) => [name, arrays[at]]));
  }

  protected async upload(slot: Slot, values: readonly Float32Array[]): Promise<void> {
    const request = { command: 'write', slot, names: this.names(slot) };
    await this.drivers.each((rank) => this.drivers.ask(rank, request, rank === 0 ? values : []));
  }

  protected async download(slot: Slot): Promise<Float32Array[]> {
    return (await this.drivers.ask(0, { command: 'read', slot, names: this.names(slot) })).arrays;
  }

  /** Every rank has the same sums. */
  #takeLosses([{ header }]: Reply[]): void {
    this.endedLosses.push(...(header.losses as string[]).map(Number));
  }

  #arraysOf(graph: string, feed: Feed): ArrayBufferView[] {
    return Object.keys(this.program.graphs[graph].inputs).map((name) => feed[name]);
  }
}
