import { diffStages, type Exclusive, type StageDiff } from '../api/diff.js';
import type { PipelineOptions } from '../api/open.js';
import { finishedStage } from '../api/results.js';
import { UsageError } from '../lib/messages/errors.js';
import { formatBytes, formatCount, plural } from '../lib/messages/units.js';
import { oneLine, print, table } from './terminal.js';

const EXCERPT_CHARACTERS = 200;
const MOST_LINES = 3;

interface Options extends PipelineOptions {
  readonly examples: number;
  readonly json?: boolean;
}

function excerpt(text: string): string {
  const characters = [...text.slice(0, 2 * EXCERPT_CHARACTERS + 1)];
  return (
    oneLine(characters.slice(0, EXCERPT_CHARACTERS).join('')) + (characters.length > EXCERPT_CHARACTERS ? '…' : '')
  );
}

function marked(sign: string, lines: readonly string[]): string[] {
  const rest = lines.length > MOST_LINES ? [`    ${sign} and ${plural(lines.length - MOST_LINES, 'more line')}`] : [];
  return [...lines.slice(0, MOST_LINES).map((line) => `    ${sign} ${excerpt(line)}`), ...rest];
}

function describe(diff: StageDiff, [first, second]: readonly string[]): string {
  const { same, only_first: onlyFirst, only_second: onlySecond, changed } = diff;
  const settings = Object.entries(diff.settings).map(
    ([name, values]) =>
      `${name}: ${JSON.stringify(values.first)} in ${first}, ${JSON.stringify(values.second)} in ${second}`,
  );
  const changedBytes = `${formatBytes(changed.first_bytes)} → ${formatBytes(changed.second_bytes)}`;
  const counts = table(
    ['', 'documents', 'text'],
    [
      ['the same in both', formatCount(same.documents), ''],
      [`only in ${first}`, formatCount(onlyFirst.documents), formatBytes(onlyFirst.bytes)],
      [`only in ${second}`, formatCount(onlySecond.documents), formatBytes(onlySecond.bytes)],
      ['in both, with other text', formatCount(changed.documents), changed.documents > 0 ? changedBytes : '0 B'],
    ],
    ['documents', 'text'],
  );
  const section = (title: string, lines: readonly string[]): string[] => (lines.length > 0 ? [title, ...lines] : []);
  const quotes = ({ examples }: Exclusive): string[] =>
    examples.flatMap(({ id, url, text }) => [`  ${excerpt(url || id)}`, `    ${excerpt(text)}`]);
  const changes = changed.examples.flatMap(({ id, url, only_first: lost, only_second: gained }) => [
    `  ${excerpt(url || id)}`,
    ...marked('-', lost),
    ...marked('+', gained),
    ...(lost.length + gained.length === 0 ? ['    the same lines, in another order'] : []),
  ]);
  return [
    settings,
    [counts],
    section(`Only in ${first}, for example:`, quotes(onlyFirst)),
    section(`Only in ${second}, for example:`, quotes(onlySecond)),
    section(`With other text, for example (- only in ${first}, + only in ${second}):`, changes),
  ]
    .flatMap((lines) => (lines.length > 0 ? lines.join('\n') : []))
    .join('\n\n');
}

/** With `--at`, the first stage is that run's. The second is always today's. */
export async function diff(file: string, first: string, other: string | undefined, options: Options): Promise<void> {
  const { at, examples, json } = options;
  if (other === undefined && at === undefined)
    throw new UsageError(`name a second stage to compare "${first}" with, or an earlier run with --at`);
  const second = other ?? first;
  // Today's `--set`s must not narrow what `last` stands for, since they are often the very change to look at.
  const earlier = await finishedStage(file, first, at === undefined ? options : { ...options, set: [] });
  const later = await finishedStage(file, second, { ...options, at: undefined });
  try {
    const found = await diffStages([earlier, later], [first, second], examples);
    const names = at === undefined ? [first, second] : [`${first} at ${at}`, `${second} today`];
    print(json ? JSON.stringify(found) : describe(found, names));
  } finally {
    earlier.store.removeTemporaries();
  }
}
