import { Random } from '../../lib/algorithms/random.js';
import { Workspace } from './workspace.js';

/** Speed depends on the lengths of sequences and the size of the vocabulary, and not on what a text means. */

const SPECIALS = ['<s>', '<pad>', '</s>', '<unk>', '<mask>'];
const LINES_IN_A_DOCUMENT = 200;
const LINE_WORDS = { fewest: 5, most: 45 };
const METASPACE = { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always', split: true };

export interface CorpusShape {
  readonly pieces: number;
  readonly length: number;
  readonly documents: number;
}

/** A workspace whose stage `shards` holds masked sequences of whole lines. Each word is one piece. */
export function madeUpCorpus({ pieces, length, documents }: CorpusShape): Workspace {
  const random = new Random(1);
  const words = Array.from({ length: pieces - SPECIALS.length }, (_, rank) => `w${rank.toString(36)}`);
  // A rank whose logarithm is uniform follows Zipf's law.
  const word = (): string => words[Math.floor(words.length ** (random.uint32() / 2 ** 32)) - 1];
  const line = (): string =>
    Array.from({ length: LINE_WORDS.fewest + random.below(LINE_WORDS.most - LINE_WORDS.fewest) }, word).join(' ');
  const document = (): string => JSON.stringify({ text: Array.from({ length: LINES_IN_A_DOCUMENT }, line).join('\n') });
  const vocab = [...SPECIALS, ...words.map((text) => `▁${text}`)].map((piece) => [piece, -1]);
  const tokenizer = {
    added_tokens: SPECIALS.map((content, id) => ({ id, content, special: true })),
    normalizer: null,
    pre_tokenizer: METASPACE,
    post_processor: null,
    decoder: METASPACE,
    model: { type: 'Unigram', unk_id: SPECIALS.indexOf('<unk>'), vocab },
  };
  const workspace = new Workspace();
  workspace.write('text.jsonl', Array.from({ length: documents }, document).join('\n'));
  workspace.write('tokenizer.json', JSON.stringify(tokenizer));
  workspace.add({
    text: { use: 'read', files: 'text.jsonl' },
    tokens: { use: 'tokenize', from: 'text', tokenizer: 'tokenizer.json' },
    packed: { use: 'pack', from: 'tokens', length, validation: 0 },
    masked: { use: 'mask', from: 'packed' },
    shards: { use: 'shard', from: 'masked' },
  });
  return workspace;
}
