import { entriesOf, itemsOf, type Located, type Origin, refuse, textOf } from './located.js';
import type { VariableScope } from './variables.js';

export const MOST_STAGES = 100_000;

interface Cell {
  readonly name: string;
  readonly scope: VariableScope;
}

function labelOf(item: Located): string {
  const label = item.value instanceof Map ? item.value.get('name') : item;
  if (label === undefined || typeof label.value === 'object')
    refuse(item.origin, 'a mapping in a matrix needs a "name"');
  return textOf(label);
}

/** A cell for each combination of the matrix's values. It is named `name/value/value`, unless the name uses variables. */
export function cellsOf(name: string, origin: Origin, matrix: Located | undefined, scope: VariableScope): Cell[] {
  const isTemplate = name.includes('${');
  let cells: Cell[] = [{ name, scope }];
  for (const [axis, values] of entriesOf(matrix, '"matrix"')) {
    // A variable may be emptied to leave stages out, but a list that is written empty can only be a slip.
    if (itemsOf(values).length === 0)
      refuse(values.origin, `the matrix has no value for "${axis}", so it would make nothing`);
    let count = 0;
    cells = cells.flatMap((cell) =>
      itemsOf(cell.scope.fill(values))
        .flatMap(itemsOf)
        .map((item) => {
          if (++count > MOST_STAGES) refuse(values.origin, 'a pipeline may have 100,000 stages at most');
          const scope = cell.scope.with(new Map([[axis, item]]));
          return { name: isTemplate ? name : `${cell.name}/${labelOf(item)}`, scope };
        }),
    );
  }
  return cells.map((cell) => ({ ...cell, name: cell.scope.fillText(cell.name, origin).value }));
}
