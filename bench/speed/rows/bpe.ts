import { writeFileSync } from 'node:fs';
import { fetchTokenizer, GPT_2 } from '../../conformance/published-tokenizers.js';
import { type Row, timeNode, timePython, workPath } from '../harness.js';
import { corpus } from '../inputs.js';

/** Both sides read GPT-2's tokenizer.json, and encode each document of distinct French lines as a whole. */

export const position = 3.5;

export default async function* rows(): AsyncIterable<Row> {
  const job = { tokenizer: await fetchTokenizer(GPT_2), texts: workPath('french.json') };
  writeFileSync(job.texts, JSON.stringify(corpus('unique').texts('unique')));
  yield {
    name: 'Byte-level BPE, method',
    peer: 'Hugging Face tokenizers in Rust',
    target: 3,
    ours: (cores) => timeNode(cores, 'bpe', job),
    theirs: (cores) => timePython(cores, 'tokenizers_encode', job),
  };
}
