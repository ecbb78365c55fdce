import { join } from 'node:path';
import { formatCount } from '../../../lib/messages/units.js';
import { atMost, frenchStages, pipeline, project, python, type Row } from '../harness.js';
import { CASED_PATTERN, fetchTokenizer, GPT_2, GPT_4_PATTERN, withPattern } from '../published-tokenizers.js';

/** Byte-level BPE against Hugging Face's Rust library, on every document of the crawl, line feeds included. */

interface Comparison {
  readonly documents: number;
  readonly tokens: number;
  /** The ids of the documents that differ. */
  readonly different: string[];
}

async function compareIds(title: string, source: { hub: string } | { tokenizer: string }): Promise<Row> {
  await pipeline({
    crawl: frenchStages().crawl,
    tokens: { use: 'tokenize', from: 'crawl', ...source, columns: ['text'] },
  });
  const folder = await project.path('tokens');
  const job = { folder, tokenizer: join(folder, '_tokenizer.json') };
  const { documents, tokens, different } = python<Comparison>('document_ids', job);
  for (const id of different.slice(0, 5)) console.error(`  differs: ${id}`);
  const size = `${formatCount(documents)} with ${formatCount(tokens)} tokens`;
  return atMost(`BPE, ${title}: documents that differ, of ${size}`, different.length, 0);
}

export default async function* check(): AsyncIterable<Row> {
  yield compareIds('GPT-2', { hub: GPT_2 });
  yield compareIds('SmolLM2, with digits apart', { hub: 'HuggingFaceTB/SmolLM2-135M-Instruct' });
  yield compareIds('Pythia, with NFC and added tokens', { hub: 'EleutherAI/pythia-70m' });
  const gpt2 = await fetchTokenizer(GPT_2);
  for (const [name, pattern] of Object.entries({
    "GPT-4's pattern": GPT_4_PATTERN,
    'a pattern by case': CASED_PATTERN,
  }))
    yield compareIds(`GPT-2's pieces by ${name}`, { tokenizer: withPattern(gpt2, pattern, project.at('split.json')) });
}
