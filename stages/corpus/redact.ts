import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { redactText } from '../../lib/text/redact/redact.js';
import { rewriteTexts } from './rewrite.js';

const params = z.strictObject({
  kinds: z
    .preprocess(
      (value) => (typeof value === 'string' ? value.split(/\s*,\s*/) : value),
      z.array(choice('email', 'ip', 'phone', 'iban')).min(1),
    )
    .default(['email', 'ip'])
    .describe('What to replace, among `email`, `ip` (public addresses), `phone` and `iban`.'),
});
type Params = z.infer<typeof params>;

function map(batch: RecordBatch, task: Task<Params>): RecordBatch {
  const kinds = [...new Set(task.params.kinds)].sort();
  return rewriteTexts(batch, task, (bytes) =>
    redactText(bytes.toString(), kinds, (kind) => task.count('replaced', kind)),
  );
}

export default defineStage<Params>({
  name: 'redact',
  version: 1,
  summary: 'Replaces e-mail addresses and public IP addresses, and on request telephone numbers and IBANs.',
  params,
  input: 'documents',
  output: 'documents',
  columns: (_, input) => input,
  phases: { map },
});
