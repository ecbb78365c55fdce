import type { PipelineStatus } from '../../dist/api/status.js';
import { correctedForTable, headingOf, isClear, type ScoreRow } from '../../dist/report/score-tables.js';
import type { Row, Table } from '../../dist/report/table.js';
import { type Expectation, overall, type Verdict, verdictOn } from './verdicts.js';

/** The paper's claims, each with the cells of the table `claims` that bear on it. */

interface Claim {
  readonly words: string;
  readonly expected: Expectation;
  readonly rows: readonly string[];
  readonly columns: readonly string[];
}

const SYNTAX = ['upos', 'las'];
const CRAWLS = ['ccnet-vs-wikipedia', 'oscar-vs-wikipedia'];
const CONTROL = 'tuned/trained-vs-untrained';

function tuned(...comparisons: string[]): string[] {
  return comparisons.map((comparison) => `tuned/${comparison}`);
}

function bothWays(...comparisons: string[]): string[] {
  return [...tuned(...comparisons), ...comparisons.map((comparison) => `frozen/${comparison}`)];
}

function claimOf(words: string, expected: Expectation, rows: string[], columns: string[]): Claim {
  return { words, expected, rows, columns };
}

const CLAIMS = [
  claimOf('CCNet beats Wikipedia at equal size', 'better', bothWays('ccnet-vs-wikipedia'), [...SYNTAX, 'f1']),
  claimOf('OSCAR beats Wikipedia at equal size', 'better', bothWays('oscar-vs-wikipedia'), [...SYNTAX, 'f1']),
  claimOf('Crawled text parses speech better', 'better', bothWays(...CRAWLS), ['spoken-las']),
  claimOf('Crawled text is better for NLI', 'better', tuned(...CRAWLS), ['accuracy']),
  claimOf('A sample does as well as all the text', 'the same', bothWays('all-vs-sample'), [...SYNTAX, 'f1']),
  claimOf('Whole-word masks help NLI', 'better', tuned('word-vs-subword'), ['accuracy']),
  claimOf('The masks make no difference to the other tasks', 'the same', tuned('word-vs-subword'), [...SYNTAX, 'f1']),
  claimOf('A larger model helps NER', 'better', tuned('large-vs-base'), ['f1']),
  claimOf('A larger model helps NLI', 'better', tuned('large-vs-base'), ['accuracy']),
  claimOf('A larger model does nothing for tagging and parsing', 'the same', tuned('large-vs-base'), SYNTAX),
  claimOf('CCNet and OSCAR are close', 'the same', tuned('ccnet-vs-oscar'), [...SYNTAX, 'f1', 'accuracy']),
  claimOf('More steps help NLI', 'better', tuned('long-vs-short'), ['accuracy']),
  claimOf('More steps do nothing for tagging and parsing', 'the same', tuned('long-vs-short'), SYNTAX),
];

interface Judged {
  readonly name: string;
  /** Absent where the control leaves the cell out. */
  readonly verdict?: Verdict;
}

/** The table `claims` on one split, by the names of its stages, with its verdicts corrected for their number. */
function claimScores(status: PipelineStatus, split: string): Map<string, ScoreRow> {
  const stages = status.stages.filter(({ name }) => name.startsWith('claims/'));
  const scores = stages.map((stage) => status.rows<ScoreRow>(stage).find((score) => score.split === split) as ScoreRow);
  return new Map(correctedForTable(scores).map((score, at) => [stages[at].name, score]));
}

/** The control has one model a side, and so may have no interval of its difference. Its own interval then serves. */
function helps({ difference_low: differenceLow, low, value, difference }: ScoreRow): boolean {
  return (differenceLow ?? low - (value - (difference ?? 0))) > 0;
}

function cellVerdict(score: ScoreRow, expected: Expectation): Verdict {
  const { difference_low: low, difference_high: high } = score;
  if (low === null || high === null) return 'cannot tell';
  const verdict = verdictOn([low, high], expected);
  const claimsDifference = expected === 'better' || verdict === 'disagrees';
  return claimsDifference && !isClear(score) ? 'cannot tell' : verdict;
}

function judge(status: PipelineStatus, { expected, rows, columns }: Claim, split: string): Judged[] {
  const scores = claimScores(status, split);
  const scoreIn = (row: string, column: string): ScoreRow => scores.get(`claims/${row}/${column}`) as ScoreRow;
  return rows.flatMap((row) =>
    columns.map((column) => {
      const [way, comparison] = row.split('/');
      const corpus = rows.every((other) => other.endsWith(comparison)) ? '' : `${comparison.split('-')[0]} `;
      const score = scoreIn(row, column);
      // Two models that learnt nothing for a task would score the same, so a metric counts only if pre-training helps it.
      const counts = helps(scoreIn(CONTROL, score.metric));
      return {
        name: `${corpus}${way} ${headingOf(column)}`,
        verdict: counts ? cellVerdict(score, expected) : undefined,
      };
    }),
  );
}

function rowOf(status: PipelineStatus, claim: Claim): Row {
  const [dev, test] = ['dev', 'test'].map((split) => judge(status, claim, split));
  const verdicts = [dev, test].map((cells) => overall(cells.flatMap(({ verdict }) => verdict ?? [])));
  const those = (wanted?: Verdict): string =>
    dev.flatMap(({ name, verdict }) => (verdict === wanted ? name : [])).join(', ');
  return {
    label: claim.words,
    cells: [...verdicts, those('agrees'), those('disagrees'), those('cannot tell'), those()],
  };
}

export function verdictTable(status: PipelineStatus): Table {
  return {
    name: 'verdicts',
    title: 'The verdicts',
    note: 'The last four columns sort the differences on the dev split that bear on each claim.',
    heading: 'The paper finds that',
    columns: ['On dev, the study', 'On test', 'For', 'Against', 'Unclear', 'Left out'],
    rows: CLAIMS.map((claim) => rowOf(status, claim)),
  };
}
