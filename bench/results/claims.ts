import type { Outlook } from '../../cli/outlook.js';
import { headingOf, type ScoreRow } from '../../cli/report/score-tables.js';
import type { Row, Table } from '../../cli/report/table.js';
import { type Expectation, type Interval, overall, type Verdict, verdictOn } from './verdicts.js';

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

function claim(words: string, expected: Expectation, rows: string[], columns: string[]): Claim {
  return { words, expected, rows, columns };
}

const CLAIMS = [
  claim('CCNet beats Wikipedia at equal size', 'better', bothWays('ccnet-vs-wikipedia'), [...SYNTAX, 'f1']),
  claim('OSCAR beats Wikipedia at equal size', 'better', bothWays('oscar-vs-wikipedia'), [...SYNTAX, 'f1']),
  claim('Crawled text parses speech better', 'better', bothWays(...CRAWLS), ['spoken-las']),
  claim('Crawled text is better for NLI', 'better', tuned(...CRAWLS), ['accuracy']),
  claim('A sample does as well as all the text', 'the same', bothWays('all-vs-sample'), [...SYNTAX, 'f1']),
  claim('Whole-word masks help NLI', 'better', tuned('word-vs-subword'), ['accuracy']),
  claim('The masks make no difference to the other tasks', 'the same', tuned('word-vs-subword'), [...SYNTAX, 'f1']),
  claim('A larger model helps NER and NLI', 'better', tuned('large-vs-base'), ['f1', 'accuracy']),
  claim('A larger model does nothing for tagging and parsing', 'the same', tuned('large-vs-base'), SYNTAX),
  claim('CCNet and OSCAR are close', 'the same', tuned('ccnet-vs-oscar'), [...SYNTAX, 'f1', 'accuracy']),
  claim('More steps help NLI', 'better', tuned('long-vs-short'), ['accuracy']),
  claim('More steps do nothing for tagging and parsing', 'the same', tuned('long-vs-short'), SYNTAX),
];

function differenceIn(outlook: Outlook, row: string, column: string): { metric: string; interval: Interval } {
  const scores = outlook.rows<ScoreRow>(outlook.of({ name: `claims/${row}/${column}` }));
  const { metric, difference_low, difference_high } = scores.find(({ split }) => split === 'dev') as ScoreRow;
  return { metric, interval: [difference_low, difference_high] };
}

/** Two models that learnt nothing of a task would score the same, so a metric counts only if pre-training helps it. */
function verdictOnCell(outlook: Outlook, row: string, column: string, expected: Expectation): Verdict | undefined {
  const { metric, interval } = differenceIn(outlook, row, column);
  const control = differenceIn(outlook, CONTROL, metric);
  return verdictOn(control.interval, 'better') === 'agrees' ? verdictOn(interval, expected) : undefined;
}

function rowOf(outlook: Outlook, { words, expected, rows, columns }: Claim): Row {
  const cells = rows.flatMap((row) =>
    columns.map((column) => ({ row, column, verdict: verdictOnCell(outlook, row, column, expected) })),
  );
  const nameOf = ({ row, column }: (typeof cells)[0]): string => {
    const [way, comparison] = row.split('/');
    const isShared = rows.every((other) => other.endsWith(comparison));
    return [...(isShared ? [] : [comparison.split('-')[0]]), way, headingOf(column)].join(' ');
  };
  const those = (wanted?: Verdict): string =>
    cells
      .filter(({ verdict }) => verdict === wanted)
      .map(nameOf)
      .join(', ');
  const verdict = overall(cells.flatMap(({ verdict }) => verdict ?? []));
  return { label: words, cells: [verdict, those('agrees'), those('disagrees'), those('cannot tell'), those()] };
}

export function verdictTable(outlook: Outlook): Table {
  return {
    name: 'verdicts',
    title: 'The verdicts',
    note: 'Each cell named is a difference on the dev split, in the table of claims below.',
    heading: 'The paper finds that',
    columns: ['The study', 'For', 'Against', 'Unclear', 'Left out by the control'],
    rows: CLAIMS.map((one) => rowOf(outlook, one)),
  };
}
