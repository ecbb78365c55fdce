/** Parses what a driver writes: a marked line of JSON, then the bytes of the arrays whose sizes it lists. */

const MARKER = 'affinage-reply ';
const LINE_FEED = 10;

export interface Reply {
  readonly header: Record<string, unknown>;
  readonly arrays: Float32Array[];
}

export class ReplyParser {
  #line: Buffer[] = [];
  #reply?: Reply;
  /** The parts of the reply's arrays that are still to come. */
  #unfilled: Uint8Array[] = [];

  constructor(
    private readonly onReply: (reply: Reply) => void,
    private readonly onOtherLine: (line: string) => void,
  ) {}

  push(chunk: Buffer): void {
    for (let rest = chunk; rest.length > 0; ) {
      rest = rest.subarray(this.#reply ? this.#readArray(rest) : this.#readLine(rest));
      if (!this.#reply || this.#unfilled.length > 0) continue;
      this.onReply(this.#reply);
      this.#reply = undefined;
    }
  }

  #readLine(bytes: Buffer): number {
    const end = bytes.indexOf(LINE_FEED) + 1;
    this.#line.push(end === 0 ? bytes : bytes.subarray(0, end));
    if (end === 0) return bytes.length;
    const line = Buffer.concat(this.#line.splice(0)).toString();
    if (line.startsWith(MARKER)) {
      const header = JSON.parse(line.slice(MARKER.length));
      const buffers = (header.sizes as number[]).map((size) => new ArrayBuffer(size));
      this.#reply = { header, arrays: buffers.map((buffer) => new Float32Array(buffer)) };
      this.#unfilled = buffers.map((buffer) => new Uint8Array(buffer));
    } else if (line.trim()) this.onOtherLine(line);
    return end;
  }

  #readArray(bytes: Buffer): number {
    const [target] = this.#unfilled;
    const copied = bytes.copy(target);
    if (copied === target.length) this.#unfilled.shift();
    else this.#unfilled[0] = target.subarray(copied);
    return copied;
  }
}
