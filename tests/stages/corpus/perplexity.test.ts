import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { groupBy, sum } from '../../../lib/algorithms/collections.js';
import { Random } from '../../../lib/algorithms/random.js';
import { type Entries, entriesOf, scoreSentence, scoreWord } from '../../support/backoff.js';
import { Project } from '../../support/project.js';
import { jsonLines, prose } from '../../support/prose.js';
import { sentencePieceModel } from '../../support/tokenizers.js';

/** Each word is one piece, so that the oracles need no tokenizer. */
const plain = (line: string) => line.replaceAll('é', 'e').replaceAll('à', 'a');
const piecesIn = (line: string) => line.split(' ').map((word) => `▁${word}`);
const training = prose(400).map(plain);
const words = [...new Set(training.flatMap(piecesIn))];
const fluent = prose(19, 2)
  .map(plain)
  .filter((line) => piecesIn(line).every((word) => words.includes(word)));
const scored = [...fluent.slice(0, 9), '中文 中文'];

const project = new Project(
  {
    train: { use: 'read', files: 'train-*.jsonl' },
    docs: { use: 'read', files: 'docs-*.jsonl' },
    model: { use: 'train-ngram', from: 'train', tokenizer: 'sp.model', order: 3, arpa: true },
    pruned: { use: 'train-ngram', from: 'train', tokenizer: 'sp.model', order: 4, arpa: true, prune: [0, 1, 2] },
    pairs: { use: 'train-ngram', from: 'train', tokenizer: 'sp.model', order: 2, arpa: true },
    all: { use: 'perplexity-filter', from: 'docs', model: 'model' },
    best: { use: 'perplexity-filter', from: 'docs', model: 'model', cutoffs: [60, 150], keep: 'Head' },
  },
  {
    'sp.model': sentencePieceModel(Object.fromEntries(words.map((word) => [word, -5]))),
    'train-1.jsonl': jsonLines(training.slice(0, 150).map((line) => `${line.toUpperCase()} 中文`)),
    'train-2.jsonl': jsonLines(training.slice(150)),
    'docs-1.jsonl': jsonLines(scored.slice(0, 4).map((line) => line.replaceAll('e', 'É'))),
    'docs-2.jsonl': jsonLines(scored.slice(4)),
  },
);
let report: Record<string, { dropped: object }>;
let arpa: string;
let entries: Entries;

test.before(async () => {
  report = await project.run();
  arpa = readFileSync(join(await project.path('model'), 'model.arpa'), 'utf8');
  entries = entriesOf(arpa);
});

/** Chen and Goodman's equations, written out on strings. */
function kneserNey(sentences: string[][], highest: number, prune: number[] = []) {
  const occurrences = sentences.flatMap((sentence) => {
    const padded = ['<s>', ...sentence, '</s>'];
    return padded.flatMap((_, end) => (end === 0 ? [] : [padded.slice(Math.max(0, end + 1 - highest), end + 1)]));
  });
  const orders = Array.from({ length: highest }, (_, index) => {
    const longEnough = occurrences.filter((gram) => gram.length > index);
    const grams = [...groupBy(longEnough, (gram) => gram.slice(-index - 1).join(' '))].map(([text, found]) => {
      const before = new Set(found.map((gram) => gram.at(-index - 2)));
      const isKept = found.length > (prune[index] ?? 0);
      return { gram: text.split(' '), isKept, count: before.has(undefined) ? found.length : before.size };
    });
    const n = [0, 1, 2, 3, 4].map((count) => grams.filter((gram) => gram.count === count).length);
    const estimates = [1, 2, 3].map((k) => k - (((k + 1) * n[1]) / (n[1] + 2 * n[2])) * (n[k + 1] / n[k]));
    const discounts = [0, ...(estimates.every((value) => value > 0) ? estimates : [0.5, 1, 1.5])];
    return {
      discounts,
      size: grams.filter(({ isKept }) => isKept).length,
      contexts: groupBy(grams, ({ gram }) => gram.slice(0, -1).join(' ')),
    };
  });
  const probability = (gram: string[]): number => {
    if (gram.length === 0) return 1 / (orders[0].size + 1);
    const { discounts, contexts } = orders[gram.length - 1];
    const followers = contexts.get(gram.slice(0, -1).join(' '));
    if (!followers) return probability(gram.slice(1));
    const own = followers.find((follower) => follower.isKept && follower.gram.at(-1) === gram.at(-1))?.count ?? 0;
    const freed = sum(followers, ({ count, isKept }) => (isKept ? discounts[Math.min(3, count)] : count));
    return (
      (own - discounts[Math.min(3, own)] + freed * probability(gram.slice(1))) / sum(followers, ({ count }) => count)
    );
  };
  return { probability, sizes: orders.map(({ size }) => size) };
}

test('the ARPA file holds the modified Kneser-Ney estimates of the normalised text, less its unknown tokens', () => {
  const { probability, sizes } = kneserNey(training.map(piecesIn), 3);
  assert.ok(arpa.startsWith(`\\data\\\nngram 1=${sizes[0] + 2}\nngram 2=${sizes[1]}\nngram 3=${sizes[2]}\n`));
  const random = new Random(1);
  const seen = [...entries.keys()].filter((gram) => gram !== '<s>').map((gram) => gram.split(' '));
  const unseen = seen.map((gram) => [...gram.slice(-2), words[random.below(words.length)]]);
  for (const gram of [...seen, ...unseen]) {
    assert.ok(Math.abs(scoreWord(entries, gram) - Math.log10(probability(gram))) < 1e-5, gram.join(' '));
  }
});

test('so do a model of bigrams, and a pruned one, whose lost counts go to the backoffs', async () => {
  for (const [stage, order, prune] of [
    ['pairs', 2, []],
    ['pruned', 4, [0, 1, 2, 2]],
  ]) {
    const written = readFileSync(join(await project.path(stage), 'model.arpa'), 'utf8');
    const found = entriesOf(written);
    const { probability, sizes } = kneserNey(training.map(piecesIn), order, prune);
    assert.equal(
      (await project.cat(stage)).map(({ ngrams }) => ngrams),
      sizes.with(0, sizes[0] + 2),
    );
    for (const sentence of [...training.slice(0, 40), ...fluent].map((line) => ['<s>', ...piecesIn(line), '</s>'])) {
      for (let end = 2; end <= sentence.length; end++) {
        const gram = sentence.slice(Math.max(0, end - order), end);
        assert.ok(Math.abs(scoreWord(found, gram) - Math.log10(probability(gram))) < 1e-5, `${stage}: ${gram}`);
      }
    }
  }
});

test('after any context, the probabilities of all the words add up to 1', () => {
  for (const context of [[], ['<s>'], ['<s>', '▁le'], ['▁le', '▁le'], ['<unk>', '▁la']]) {
    const total = sum([...words, '</s>', '<unk>'], (word) => 10 ** scoreWord(entries, [...context, word]));
    assert.ok(Math.abs(total - 1) < 1e-5, `${context}: ${total}`);
  }
});

test("documents get the model's perplexity, and a bucket by the percentiles of all shards or by cut-offs", async () => {
  const [all, best] = await Promise.all([project.cat('all'), project.cat('best')]);
  for (const [row, text] of scored.entries()) {
    const expected = 10 ** (-scoreSentence(entries, piecesIn(text)) / (piecesIn(text).length + 1));
    assert.ok(Math.abs(all[row].perplexity - expected) < 0.06, text);
  }
  const ranked = all.toSorted((one, other) => one.perplexity - other.perplexity);
  assert.is(ranked.map(({ bucket }) => bucket[0]).join(''), 'hhhmmmtttt');
  assert.is(ranked[9].text, '中文 中文');

  const below = all.filter(({ perplexity }) => perplexity < 60).map((row) => ({ ...row, bucket: 'head' }));
  assert.ok(below.length > 0);
  assert.equal(best, below);
  const tail = all.filter(({ perplexity }) => perplexity >= 150).length;
  assert.equal(report.best.dropped, { 'perplexity-middle': 10 - below.length - tail, 'perplexity-tail': tail });
});

test('an ARPA file with its tokenizer scores as the stage that wrote it', async () => {
  const expected = await project.cat('all');
  project.write('copy.arpa', arpa);
  const settings = ['--set', 'all.model=copy.arpa', '--set', 'all.tokenizer=sp.model'];
  await project.run('all', ...settings);
  assert.equal(await project.cat('all', ...settings), expected);
});

test('so does its model.ngrams, which knows the form of its text', async () => {
  const asItIs = ['--set', 'model.normalize=none'];
  await project.run('all', ...asItIs);
  project.write('copy.ngrams', readFileSync(join(await project.path('model', ...asItIs), 'model.ngrams')));
  const expected = await project.cat('all', ...asItIs);
  const settings = ['--set', 'all.model=copy.ngrams', '--set', 'all.tokenizer=sp.model'];
  await project.run('all', ...settings);
  assert.equal(await project.cat('all', ...settings), expected);
});

test('blank lines and a last line feed leave a perplexity as it is', async () => {
  const [line] = fluent;
  const texts = [line, `${line}\n`, `\n${line}\n \n\n${line}\n`];
  const model = join(await project.path('model'), 'model.ngrams');
  const stages = {
    docs: { use: 'read', files: 'docs.jsonl' },
    all: { use: 'perplexity-filter', from: 'docs', model, tokenizer: project.at('sp.model'), normalize: 'none' },
  };
  const other = new Project(stages, { 'docs.jsonl': jsonLines(texts) });
  await other.run();
  const [first, ...rest] = (await other.cat('all')).map(({ perplexity }) => perplexity);
  assert.equal(rest, [first, first]);
});

test('cut-offs out of order are refused before anything runs', async () => {
  const docs = { use: 'read', files: 'a.jsonl' };
  const all = { use: 'perplexity-filter', from: 'docs', model: 'a.arpa', cutoffs: [330, 180] };
  assert.match(
    await new Project({ docs, all }, { 'a.jsonl': '', 'a.arpa': '' }).fail(2),
    /two numbers, the smaller first/,
  );
});

test('a text too short for its order still gives a model, with a warning, and no text gives an error', async () => {
  const model = { use: 'train-ngram', from: 'docs', tokenizer: 'sp.model' };
  const projectOf = (texts: string[]) =>
    new Project(
      {
        docs: { use: 'read', files: 'a.jsonl' },
        model,
        all: { use: 'perplexity-filter', from: 'docs', model: 'model' },
      },
      { 'a.jsonl': jsonLines(texts), 'sp.model': sentencePieceModel({ '▁a': -1 }) },
    );
  const [short, none] = await Promise.all([projectOf(['a']).affinage('run', 'pipeline.yaml'), projectOf([]).fail(1)]);
  assert.is(short.status, 0, short.stderr);
  assert.match(short.stdout + short.stderr, /too small or too repetitive to estimate discounts for 3-grams/);
  assert.match(none, /model.*there is no text to train a model on/);
});

test.run();
