import type { Task } from '../../engine/pipeline/stage.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import type { RecordName } from '../../lib/formats/documents.js';
import { rejects } from '../../schemas/corpus.js';

/** About what a row takes in memory beside its id and URL. */
const ROW_BYTES = 100;

/** Keeps the names of the records that a source drops, if the user asked, and holds one shard of them at most. */
export class DroppedRecords {
  readonly #rows: object[] = [];
  #bytes = 0;

  constructor(private readonly task: Task) {}

  add({ id = '', url = '' }: RecordName, reason: string): void {
    if (!this.task.keepsRejects || id + url === '') return;
    // A slice of a string would keep its whole record in memory, so the names are copied.
    this.#rows.push(structuredClone({ id, url, line: 0, reason, text: '' }));
    this.#bytes += ROW_BYTES + id.length + url.length;
    if (this.#bytes >= SHARD_BYTES) this.flush();
  }

  flush(): void {
    if (this.#rows.length > 0) this.task.reject(batchFromRows(rejects, this.#rows.splice(0)));
    this.#bytes = 0;
  }
}
