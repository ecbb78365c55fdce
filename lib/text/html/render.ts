import type { Table } from './numbering.js';
import { type Block, type Element, isSimpleCell, type Page, textOf } from './page.js';

/** Writes blocks as plain text: a line for each paragraph, list item and table row, and code as it was. */

const DEEPEST_INDENT = 6;
/** A row is broken into lines by its long cells, and without a limit their padding could be quadratic in its size. */
const MOST_LEADING_CELLS = 50;

function bulletOf(item: Element): string {
  let depth = 0;
  for (let outer = item.parent?.item; outer && depth < DEEPEST_INDENT; outer = outer.parent?.item) depth++;
  return '  '.repeat(depth) + (item.parent?.name === 'ol' ? `${item.ordinal}. ` : '- ');
}

/** A piece of code loses only the empty lines around it. */
function trimCode(code: string): string {
  const indent = code.length - code.trimStart().length;
  return code.slice(code.lastIndexOf('\n', indent) + 1).trimEnd();
}

/** The column where each table's rows of several cells start. Those before it hold only pictures or space. */
function firstColumns({ blocks }: Page, kept: readonly number[]): Map<Table | undefined, number> {
  const columns = new Map<Table | undefined, number>();
  let before: Element | undefined;
  for (const index of kept) {
    const { cell } = blocks[index].element;
    if (isSimpleCell(cell) && isSimpleCell(before) && before.parent === cell.parent)
      columns.set(cell.table, Math.min(before.ordinal, columns.get(cell.table) ?? before.ordinal));
    before = cell;
  }
  return columns;
}

function cellsBefore({ ordinal }: Element, firstColumn = ordinal): number {
  return Math.min(Math.max(0, ordinal - firstColumn), MOST_LEADING_CELLS);
}

export function render(page: Page, kept: readonly number[]): string {
  const starts = firstColumns(page, kept);
  let text = '';
  let previous: Block | undefined;
  for (const index of kept) {
    const block = page.blocks[index];
    const { cell, item, isPreformatted, isInHeading } = block.element;
    const before = previous?.element.cell;
    const words = textOf(page, block);
    previous = block;
    if (isSimpleCell(cell) && !isPreformatted) {
      // A cell that is empty or is spanned leaves its separator, so that the columns still line up.
      if (isSimpleCell(before) && before.parent === cell.parent)
        text += `${' |'.repeat(Math.max(1, cell.ordinal - before.ordinal))} `;
      else text += `\n${'| '.repeat(cellsBefore(cell, starts.get(cell.table)))}`;
      text += (cell.parent as Element).ordinal > 1 ? words.replaceAll('\n', ' ') : words;
    } else if (isPreformatted) text += `\n${trimCode(words)}`;
    else text += `\n${item?.firstBlock === index && !isInHeading ? bulletOf(item) : ''}${words}`;
  }
  return text.slice(1);
}
