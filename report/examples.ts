import type { RecordBatch } from 'apache-arrow';
import type { PipelineStatus, StageOutline, StageStatus } from '../api/status.js';
import { readBatch } from '../engine/task/context.js';
import type { Shard } from '../engine/task/values.js';
import { bodyColumn, rowOf, stringAt, textColumn } from '../lib/arrow/columns.js';
import { type Content, type Html, html } from './html.js';
import { publicMessage, withoutContacts } from './privacy.js';
import { isPrivate, isUpstream, privateStagesBeyond } from './private-stages.js';
import { rowNumbers, some } from './samples.js';

/** Quotes of the corpus, and the rules on what may be quoted. */

const KEPT = 3;
const TEXT_BYTES = 420;
const NAME_BYTES = 120;
/** Contacts are hidden in far more text than is shown, so that the cut cannot leave half of one. */
const REDACTED_BYTES = 8192;

/** A document of a batch, or one of its lines. */
export interface Passage {
  readonly batch: RecordBatch;
  readonly row: number;
  readonly text: Uint8Array;
  readonly isLine: boolean;
}

export interface Example {
  /** Its URL, or else its id. */
  readonly source: string;
  readonly text: string;
  /** Why it went, or its score. */
  readonly label?: string;
}

function shortened(bytes: Uint8Array, most: number): string {
  // As a stream, the decoder holds back a character that the cut has split.
  return (
    new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes.subarray(0, most), { stream: true }) +
    (bytes.length > most ? '…' : '')
  );
}

export function passageAt(batch: RecordBatch, row: number, span?: readonly [number, number]): Passage {
  const whole = rowOf(bodyColumn(batch), row);
  return { batch, row, text: span ? whole.subarray(...span) : whole, isLine: span !== undefined };
}

/** The shard in the middle of a stage's rows, which its examples are taken from. There is none if it has no rows. */
export function quotedShards(stage: StageStatus | undefined): Shard[] {
  return some(stage?.result?.shards.filter(({ rows }) => rows > 0) ?? [], 1);
}

function middleBatch(stage: StageStatus | undefined, { store }: PipelineStatus): RecordBatch | undefined {
  const [shard] = quotedShards(stage);
  return shard && store.has(shard) ? readBatch(store, shard) : undefined;
}

/** The texts that are seen to come out of a stage, by id. */
function survivorsOf(node: StageOutline, status: PipelineStatus): Map<string, string> {
  const batch = middleBatch(
    status.stages.find(({ name }) => name === node.name),
    status,
  );
  if (!batch) return new Map();
  const [ids, texts] = [textColumn(batch, 'id'), bodyColumn(batch)];
  return new Map(rowNumbers(batch).map((row) => [stringAt(ids, row), stringAt(texts, row)]));
}

/** Every quote on the page goes through the `Quoter` of the stage that it is shown under. */
export class Quoter {
  /** For each private stage whose removed documents this stage may hold. */
  readonly #survivors: Map<string, string>[];
  readonly mayQuoteDrops: boolean;

  constructor(
    private readonly stage: StageStatus,
    private readonly status: PipelineStatus,
    nodes: readonly StageOutline[],
  ) {
    const { node, report } = stage;
    const privateStages = privateStagesBeyond(node, nodes);
    const reasons = Object.keys({ ...report?.dropped, ...report?.counts['lines removed'] });
    // A document that is dropped on its way to a private stage never reaches it, but the original of a duplicate does.
    const dropsCopies = reasons.some((reason) => reason.includes('duplicate'));
    this.mayQuoteDrops = !isPrivate(node) && privateStages.every((other) => !dropsCopies && isUpstream(node, other));
    this.#survivors = privateStages.map((other) => survivorsOf(other, status));
  }

  /** Only what is seen to come out of every private stage as it is. */
  mayQuoteKept({ batch, row, text, isLine }: Passage): boolean {
    return this.#survivors.every((texts) => {
      const survivor = texts.get(stringAt(textColumn(batch, 'id'), row));
      const quote = Buffer.from(text).toString();
      return isLine ? survivor?.split('\n').includes(quote) : survivor === quote;
    });
  }

  /** A removed line may tell of its document, which must therefore be seen to survive. */
  mayQuoteDropped({ batch, row, isLine }: Passage): boolean {
    const survives = (texts: Map<string, string>): boolean => texts.has(stringAt(textColumn(batch, 'id'), row));
    return this.mayQuoteDrops && (!isLine || this.#survivors.every(survives));
  }

  quote({ batch, row, text }: Passage, label?: string): Example {
    const { folder } = this.stage.node.origin;
    const [id, url] = ['id', 'url'].map((name) => shortened(rowOf(textColumn(batch, name), row), REDACTED_BYTES));
    return {
      source: shortened(Buffer.from(publicMessage(url || id, folder)), NAME_BYTES),
      text: shortened(Buffer.from(withoutContacts(shortened(text, REDACTED_BYTES))), TEXT_BYTES),
      label,
    };
  }

  kept(): Example[] {
    const batch = middleBatch(this.stage, this.status);
    const passages = batch ? rowNumbers(batch).map((row) => passageAt(batch, row)) : [];
    const permitted = passages.filter((passage) => this.mayQuoteKept(passage));
    return some(permitted, KEPT).map((passage) => this.quote(passage));
  }
}

export function quotes(title: string, examples: readonly Example[]): Content {
  const quote = ({ source, text, label }: Example): Html =>
    html`<figure class="quote"><figcaption>${label && html`<span class="chip">${label}</span> `}${source}</figcaption>
      <blockquote dir="auto">${text}</blockquote></figure>`;
  return examples.length > 0 && html`<div><h4>${title}</h4>${examples.map(quote)}</div>`;
}
