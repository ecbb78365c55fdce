import { readFileSync } from 'node:fs';
import { FAVORS } from '../../../lib/text/html/favors.js';
import { type Answer, isHeldOut, SCORERS, type Scores } from '../extraction-scores.js';
import { data, pipeline, python, type Row } from '../harness.js';

/** Our main text beside trafilatura's and resiliparse's, on three sets of pages whose main text people have marked. */

/** The peers' known F1 on these pages, which our scorers must reproduce. */
const KNOWN_F1: Record<string, Record<string, number>> = {
  trafilatura: { articles: 0.951, snippets: 0.928, mixed: 0.733 },
  resiliparse: { articles: 0.9, snippets: 0.846, mixed: 0.675 },
};
const ROUNDING = 0.001;

type Texts = Map<string, string>;

function shown({ precision, recall, f1 }: Scores): string {
  return [precision, recall, f1].map((value) => value.toFixed(3)).join(' / ');
}

async function* checkSet(set: string): AsyncIterable<Row> {
  const answers: Answer[] = readFileSync(data(`html/${set}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const heldOut = answers.filter(({ url }) => isHeldOut(url));
  const tuning = answers.filter(({ url }) => !isHeldOut(url));
  // A page that gave no document counts as an empty text.
  const score = (texts: Texts, part = answers): Scores =>
    SCORERS[set](part.map((answer) => ({ answer, text: texts.get(answer.url) ?? '' })));
  const label = (who: string): string => `Extraction, ${set}, ${who}: precision / recall / F1`;

  const stages = FAVORS.map((favor) => [favor, { use: 'extract', from: 'pages', favor }]);
  const project = await pipeline({
    pages: { use: 'warc', files: data(`html/${set}.warc.gz`) },
    ...Object.fromEntries(stages),
  });
  const peers = python<Record<string, Record<string, string>>>('extractors', await project.path('pages'));
  const theirs = (peer: string): Texts => new Map(Object.entries(peers[peer]));
  const ours = async (favor: string): Promise<Texts> =>
    new Map((await project.cat(favor)).map(({ url, text }) => [url, text]));

  const texts = await ours('balance');
  const balance = score(texts);
  const target = score(theirs('trafilatura')).f1;
  yield {
    check: label('ours'),
    measured: `${shown(balance)} (tuning ${shown(score(texts, tuning))}, held out ${shown(score(texts, heldOut))})`,
    tolerance: `F1 ≥ ${target.toFixed(3)}`,
    passed: balance.f1 >= target,
  };
  for (const favor of ['precision', 'recall'] as const) {
    const scores = score(await ours(favor));
    yield {
      check: label(`favor: ${favor}`),
      measured: shown(scores),
      tolerance: `${favor} > ${balance[favor].toFixed(3)}`,
      passed: scores[favor] > balance[favor],
    };
  }
  for (const [peer, known] of Object.entries(KNOWN_F1)) {
    const scores = score(theirs(peer));
    yield {
      check: label(peer),
      measured: `${shown(scores)} (held out ${shown(score(theirs(peer), heldOut))})`,
      tolerance: `F1 = ${known[set].toFixed(3)}`,
      passed: Math.abs(scores.f1 - known[set]) <= ROUNDING,
    };
  }
}

export default async function* check(): AsyncIterable<Row> {
  for (const set of Object.keys(SCORERS)) yield* checkSet(set);
}
