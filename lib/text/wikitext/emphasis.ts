const QUOTE_RUN = /'{2,}/g;
const ITALIC = 2;
const BOLD = 3;
const BOTH = 5;

/** Which run is an apostrophe before italics, as in `l'''Iliade''`. MediaWiki prefers one after a one-letter word. */
function elision(line: string, runs: RegExpExecArray[]): number | undefined {
  const widths = runs.map(([run]) => (run.length === BOLD + 1 ? BOLD : Math.min(run.length, BOTH)));
  const italics = widths.filter((width) => width !== BOLD).length;
  const bolds = widths.filter((width) => width !== ITALIC).length;
  if (italics % 2 === 0 || bolds % 2 === 0) return undefined;
  const starts = runs.filter(([run]) => run.length === BOLD).map((run) => run.index);
  const afterWords = starts.filter(
    (start) => /\p{L}/u.test(line[start - 1] ?? '') && !/[\s,.]/.test(line[start + BOLD]),
  );
  return afterWords.find((start) => start === 1 || line[start - 2] === ' ') ?? afterWords[0];
}

/** Removes the marks of bold and italics from a line, and leaves the apostrophes that stand beside them. */
export function withoutEmphasis(line: string): string {
  if (!line.includes("''")) return line;
  const elided = elision(line, [...line.matchAll(QUOTE_RUN)]);
  return line.replace(QUOTE_RUN, (run, start: number) => {
    const apostrophes = run.length === BOLD + 1 ? 1 : Math.max(0, run.length - BOTH);
    return "'".repeat(apostrophes + (start === elided ? 1 : 0));
  });
}
