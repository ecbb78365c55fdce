import { suggest } from '../../lib/suggest.js';
import {
  entriesOf,
  fieldsOf,
  itemsOf,
  keyword,
  type Located,
  type Origin,
  parseLocated,
  readLocated,
  refuse,
} from './located.js';
import { findPipeline, noSuchPipeline } from './recipes.js';
import { Scope } from './variables.js';

/** Turns a pipeline file, with its variables, includes and matrices, into a flat list of stages. */

const MOST_STAGES = 100_000;
const STAGE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_./+ -]*$/u;
/** An include under this name adds no prefix. */
const NO_PREFIX = '.';

export interface Draft {
  readonly name: string;
  /** The name that stands for all the cells of its matrix. */
  readonly group: string;
  readonly origin: Origin;
  readonly fields: Map<string, Located>;
}

/** A definition with the variables that it may use. */
interface Written {
  readonly definition: Located;
  readonly scope: Scope;
}

interface Inclusion {
  readonly file: string;
  readonly prefix: string;
  readonly given: Map<string, Located>;
  readonly replacements: Map<string, Written>;
  readonly includers: readonly string[];
}

interface Cell {
  readonly name: string;
  readonly scope: Scope;
}

function labelOf(item: Located): string {
  const label = item.value instanceof Map ? item.value.get('name')?.value : item.value;
  if (typeof label === 'object' || label === undefined) refuse(item.origin, 'a mapping in a matrix needs a "name"');
  return String(label);
}

/** A cell for each combination of the matrix's values. It is named `name/value/value`, unless the name uses variables. */
function cellsOf(name: string, origin: Origin, matrix: Located | undefined, scope: Scope): Cell[] {
  const isTemplate = name.includes('${');
  let cells: Cell[] = [{ name, scope }];
  for (const [axis, values] of entriesOf(matrix, '"matrix"')) {
    let count = 0;
    cells = cells.flatMap((cell) =>
      itemsOf(cell.scope.fill(values)).map((item) => {
        if (++count > MOST_STAGES) refuse(values.origin, 'a pipeline may have 100,000 stages at most');
        const scope = cell.scope.with(new Map([[axis, item]]));
        return { name: isTemplate ? name : `${cell.name}/${labelOf(item)}`, scope };
      }),
    );
  }
  return cells.map((cell) => ({ ...cell, name: cell.scope.fillText(cell.name, origin).value }));
}

function withPrefix({ value, origin }: Located, prefix: string): Located {
  const moved = { ...origin, prefix };
  if (Array.isArray(value)) return { origin: moved, value: value.map((item) => withPrefix(item, prefix)) };
  if (!(value instanceof Map)) return { origin: moved, value };
  return { origin: moved, value: new Map([...value].map(([name, item]) => [name, withPrefix(item, prefix)])) };
}

class Expansion {
  readonly drafts = new Map<string, Draft>();
  readonly variables: string[] = [];
  /** What the outermost file asks to be run when a command names no stage. */
  targets: Located[] = [];

  constructor(private readonly settings: ReadonlyMap<string, Located>) {}

  addFile({ file, prefix, given, replacements, includers }: Inclusion): void {
    const sections = fieldsOf(readLocated(file, prefix), 'a pipeline', ['vars', 'include', 'stages', 'targets']);
    const declared = entriesOf(sections.get('vars'), '"vars"');
    for (const [name, { origin }] of given) {
      if (!declared.has(name))
        refuse(origin, `the included pipeline has no variable "${name}". ${suggest(name, [...declared.keys()])}`);
    }
    for (const name of declared.keys()) {
      this.variables.push(prefix + name);
      const setting = this.settings.get(prefix + name);
      if (setting) given.set(name, setting);
    }
    const scope = new Scope(declared, given);
    if (includers.length === 0)
      this.targets = itemsOf(sections.get('targets')).flatMap((target) => itemsOf(scope.fill(target)));
    for (const [name, definition] of entriesOf(sections.get('include'), '"include"')) {
      this.#addInclude(name, { definition, scope }, prefix, [...includers, file]);
    }
    const stages = entriesOf(sections.get('stages'), '"stages"');
    for (const [name, { definition }] of replacements) {
      if (!stages.has(name))
        refuse(definition.origin, `the included pipeline has no stage "${name}". ${suggest(name, [...stages.keys()])}`);
    }
    for (const [name, definition] of stages)
      this.#addStage(name, replacements.get(name) ?? { definition, scope }, prefix);
  }

  #addInclude(name: string, { definition, scope }: Written, outerPrefix: string, includers: string[]): void {
    const isShort = typeof definition.value === 'string';
    const fields = isShort
      ? new Map([['pipeline', definition]])
      : fieldsOf(definition, `the include "${name}"`, ['pipeline', 'vars', 'replace', 'matrix']);
    const written = fields.get('pipeline') ?? refuse(definition.origin, `the include "${name}" needs a "pipeline"`);
    for (const cell of cellsOf(name, definition.origin, fields.get('matrix'), scope)) {
      const { value, origin } = cell.scope.fill(written);
      const file = findPipeline(String(value), origin.folder) ?? refuse(origin, noSuchPipeline(String(value)));
      if (includers.includes(file)) refuse(origin, `${value} includes itself`);
      const prefix = cell.name === NO_PREFIX ? outerPrefix : `${outerPrefix}${cell.name}/`;
      const given = [...entriesOf(fields.get('vars'), '"vars"')].map(
        ([variable, item]) => [variable, cell.scope.fill(item)] as const,
      );
      const replacements = [...entriesOf(fields.get('replace'), '"replace"')].map(
        ([stage, item]) => [stage, { definition: withPrefix(item, prefix), scope: cell.scope }] as const,
      );
      this.addFile({ file, prefix, given: new Map(given), replacements: new Map(replacements), includers });
    }
  }

  #addStage(written: string, { definition, scope }: Written, prefix: string): void {
    const { origin } = definition;
    const fields = fieldsOf(definition, `stage "${written}"`);
    const matrix = fields.get('matrix');
    fields.delete('matrix');
    for (const cell of cellsOf(written, origin, matrix, scope)) {
      const name = prefix + cell.name;
      if (!STAGE_NAME.test(name)) refuse(origin, `"${name}" cannot name a stage. Use letters, digits and _ - . /`);
      if (this.drafts.has(name))
        refuse(origin, `there is already a stage "${name}", at ${this.drafts.get(name)?.origin.place}`);
      if (this.drafts.size >= MOST_STAGES) refuse(origin, 'a pipeline may have 100,000 stages at most');
      const filled = [...fields].map(([field, item]) => [field, cell.scope.fill(item)] as const);
      this.drafts.set(name, { name, group: prefix + written, origin, fields: new Map(filled) });
    }
  }

  setParameter(name: string, setting: Located): void {
    const dot = name.lastIndexOf('.');
    if (dot < 0) refuse(setting.origin, `there is no variable "${name}". ${suggest(name, this.variables)}`);
    const stage = name.slice(0, dot);
    const drafts = [...this.drafts.values()].filter((draft) => draft.name === stage || draft.group === stage);
    if (drafts.length === 0)
      refuse(setting.origin, `there is no stage "${stage}". ${suggest(stage, [...this.drafts.keys()])}`);
    for (const draft of drafts)
      draft.fields.set(keyword(name.slice(dot + 1)), withPrefix(setting, draft.origin.prefix));
  }
}

/** Each of `set` is `name=value`, where the name is a variable or `stage.parameter`. */
export function expand(
  file: string,
  set: readonly string[],
  workingFolder: string,
): Pick<Expansion, 'drafts' | 'targets'> {
  const settings = new Map<string, Located>();
  for (const text of set) {
    const origin = { place: `--set ${text}`, folder: workingFolder, prefix: '' };
    const equals = text.indexOf('=');
    if (equals < 1) refuse(origin, 'expected name=value');
    settings.set(text.slice(0, equals), parseLocated(text.slice(equals + 1), origin));
  }
  const expansion = new Expansion(settings);
  expansion.addFile({ file, prefix: '', given: new Map(), replacements: new Map(), includers: [] });
  for (const [name, setting] of settings)
    if (!expansion.variables.includes(name)) expansion.setParameter(name, setting);
  return expansion;
}
