import { join } from 'node:path';
import { formatCount } from '../../../lib/messages/units.js';
import { splitFrenchText } from '../corpus.js';
import { atMost, data, frenchStages, pipeline, project, python, type Row } from '../harness.js';

/** Token ids against SentencePiece, tokenizers and transformers, and our training against SentencePiece's. */

const PIECES = 32_000;
/** SentencePiece has no <pad> or <mask>, so this many fewer leave both sides the same number of ordinary pieces. */
const OUR_EXTRA_SPECIAL_TOKENS = 2;
/** The peers read these as special tokens, and we as text. */
const SPECIAL_TOKEN = /<(s|\/s|pad|unk|mask)>/;

/** Every line of the first crawl file: many scripts, menus and stray characters, as well as French prose. */
async function compareIds(title: string, peer: string, tokenizer: string): Promise<Row> {
  const crawl = { ...frenchStages().crawl, files: data('crawl/*-00000.warc.wet.gz') };
  await pipeline({ crawl, tokens: { use: 'tokenize', from: 'crawl', tokenizer } });
  const [documents, tokens] = await Promise.all([project.cat('crawl'), project.cat('tokens')]);
  const encoded = documents
    .flatMap(({ text }, row) => {
      const { ids, line_ends: ends } = tokens[row];
      return (text as string).split('\n').map((line, at) => ({ line, ids: ids.slice(ends[at - 1] ?? 0, ends[at]) }));
    })
    .filter(({ line }) => !SPECIAL_TOKEN.test(line));
  const job = { peer, tokenizer, lines: encoded.map(({ line }) => line), ids: encoded.map(({ ids }) => ids) };
  const { ties, different } = python<{ ties: number; different: string[] }>('token_ids', job);
  for (const line of different.slice(0, 5)) console.error(`  differs: ${JSON.stringify(line.slice(0, 200))}`);
  return atMost(
    `${title}: lines that differ, of ${formatCount(encoded.length)} (${ties} ties aside)`,
    different.length,
    0,
  );
}

export default async function* check(): AsyncIterable<Row> {
  const { stages, trainPath: train, heldOutPath: heldOut } = await splitFrenchText();
  const job = { train, heldOut, prefix: project.at('theirs'), pieces: PIECES - OUR_EXTRA_SPECIAL_TOKENS };
  const theirTokens = python<number>('sentencepiece', job);
  await pipeline({
    ...stages,
    vocab: { use: 'train-tokenizer', from: 'train', pieces: PIECES },
    tokens: { use: 'tokenize', from: 'held', tokenizer: 'vocab' },
    table1: { use: 'stats', from: 'tokens' },
  });
  const [{ tokens }] = await project.cat('table1');
  const ours = join(await project.path('vocab'), 'tokenizer.json');
  yield atMost("Trained vocabulary: held-out tokens over SentencePiece's", 100 * (tokens / theirTokens - 1), 2, '%');

  yield compareIds('SentencePiece, its own .model', 'sentencepiece', project.at('theirs.model'));
  yield compareIds("tokenizers, CamemBERT's file", 'tokenizers', data('models/camembert-tokenizer/tokenizer.json'));
  yield compareIds('tokenizers, our trained file', 'tokenizers', ours);
  yield compareIds('CamembertTokenizer, our trained file', 'transformers', ours);
}
