import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sum } from '../../../lib/algorithms/collections.js';
import { readScorer } from '../../../lib/text/ngram/perplexity.js';
import { loadTokenizer, type TokenizerFile } from '../../../lib/text/tokenizer/index.js';
import { columnOf } from '../../../tests/support/tokenizers.js';
import { splitFrenchText } from '../corpus.js';
import { atMost, data, peerProgram, pipeline, project, python, type Row, same, skipped } from '../harness.js';

/** Our scores against KenLM's, and our estimates against lmplz's. */

const DOCUMENTS = 2000;
const PRUNED = { pruned: [0, 0, 1], 'pruned-words': [1, 1, 2, 3] };
const SCORE_TOLERANCE = 1e-4;
/** The words of the model that comes with KenLM's own tests, in orders that it has and has not seen. */
const SMALL_MODEL_LINES = ['looking on a little more loin', 'also would consider higher looking', 'on a unseen .', ''];

function fileAt(path: string): TokenizerFile {
  return { path, name: path, sha256: path };
}

function linesOf(path: string): string[] {
  return readFileSync(path, 'utf8').split('\n').slice(0, -1);
}

function largestDifference(ours: readonly number[], theirs: readonly number[]): number {
  return theirs.reduce((largest, value, index) => Math.max(largest, Math.abs(value - ours[index])), 0);
}

async function ourScores(lines: string[], model: string, tokenizer?: TokenizerFile): Promise<number[]> {
  const scorer = await readScorer(fileAt(model), tokenizer);
  return [...scorer.score(columnOf(lines)).scores];
}

export default async function* check(): AsyncIterable<Row> {
  const small = data('models/kenlm-test.arpa');
  const smallScores = python<number[]>('kenlm', { model: small, sentences: SMALL_MODEL_LINES });
  const smallDifference = largestDifference(await ourScores(SMALL_MODEL_LINES, small), smallScores);
  yield atMost("KenLM, its own ARPA file: largest difference in a sentence's score", smallDifference, SCORE_TOLERANCE);

  const { stages, trainPath, heldOutPath } = await splitFrenchText(DOCUMENTS);
  const camembert = fileAt(data('models/camembert-tokenizer/tokenizer.json'));
  const training = { use: 'train-ngram', from: 'train', tokenizer: camembert.path, normalize: 'none' };
  await pipeline({
    ...stages,
    model: { ...training, arpa: true },
    ...Object.fromEntries(Object.entries(PRUNED).map(([stage, prune]) => [stage, { ...training, prune }])),
    scored: { use: 'perplexity-filter', from: 'held', model: 'model' },
  });
  const model = join(await project.path('model'), 'model.arpa');
  const tokenizer = await loadTokenizer(camembert);
  const asPieces = (line: string): string[] => tokenizer.encode(line).map((id) => tokenizer.piece(id));
  const heldOut = linesOf(heldOutPath);
  const pieces = heldOut.map(asPieces);
  const sentences = pieces.map((sentence) => sentence.join(' '));
  const scores = python<number[]>('kenlm', { model, sentences });
  const difference = largestDifference(await ourScores(heldOut, model, camembert), scores);
  yield atMost("KenLM, our ARPA file: largest difference in a sentence's score", difference, SCORE_TOLERANCE);

  const perplexities = scores.map((score, line) => 10 ** (-score / (pieces[line].length + 1)));
  const rounded = (await project.cat('scored')).map(({ perplexity }) => perplexity);
  const rounding = largestDifference(rounded, perplexities);
  yield atMost("KenLM: largest difference in perplexity-filter's one-decimal column", rounding, 0.051);

  if (!existsSync(peerProgram('lmplz'))) {
    yield skipped('lmplz', 'it did not build');
    return;
  }
  const text = linesOf(trainPath).map((line) => `${asPieces(line).join(' ')}\n`);
  project.write('pieces.txt', text.join(''));
  const tokens = sum(pieces, (sentence) => sentence.length + 1);
  for (const [stage, prune] of [['model', []], ...Object.entries(PRUNED)] as const) {
    const name = `lmplz${prune.length > 0 ? ` --prune ${prune.join(' ')}` : ''}`;
    const options = `${name} --order 5 --discount_fallback --skip_symbols --memory 1G --text pieces.txt --arpa theirs.arpa`;
    execFileSync(peerProgram('lmplz'), options.split(' ').slice(1), { cwd: project.folder, stdio: 'pipe' });
    const header = readFileSync(project.at('theirs.arpa')).toString('utf8', 0, 200);
    const theirCounts = [...header.matchAll(/^ngram \d=(\d+)/gm)].map(([, count]) => Number(count));
    const ourCounts = (await project.cat(stage)).map(({ ngrams }) => ngrams);
    yield same(`${name}: n-grams of each order`, ourCounts, theirCounts);

    const theirs = python<number[]>('kenlm', { model: project.at('theirs.arpa'), sentences });
    const ours = await ourScores(heldOut, join(await project.path(stage), 'model.ngrams'), camembert);
    const ratio = 10 ** ((sum(theirs, Number) - sum(ours, Number)) / tokens);
    yield atMost(`${name}: difference in held-out perplexity`, 100 * Math.abs(ratio - 1), 0.1, '%');
  }
}
