import { memoised } from '../../lib/algorithms/collections.js';
import { suggest } from '../../lib/messages/suggest.js';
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
import { cellsOf, MOST_STAGES } from './matrix.js';
import { findPipeline, noSuchPipeline } from './recipes.js';
import { VariableScope } from './variables.js';

/** Turns a pipeline file, with its variables, includes and matrices, into a flat list of stages. */

const STAGE_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_./+ -]*$/u;
const SECTIONS = ['vars', 'required', 'include', 'stages', 'targets'];
/** An include under this name adds no prefix. */
const NO_PREFIX = '.';
const MOST_INCLUDES = 10_000;

export interface StageDraft {
  readonly name: string;
  /** The name that stands for all the cells of its matrix. */
  readonly group: string;
  readonly origin: Origin;
  readonly fields: Map<string, Located>;
}

/** A definition with the variables that it may use. */
interface WrittenStage {
  readonly definition: Located;
  readonly scope: VariableScope;
}

interface Inclusion {
  readonly file: string;
  readonly prefix: string;
  readonly given: Map<string, Located>;
  /** By the full name of the stage, as written. */
  readonly replacements: ReadonlyMap<string, WrittenStage>;
  readonly includers: readonly string[];
}

function withPrefix({ value, origin, typed }: Located, prefix: string): Located {
  const moved = { ...origin, prefix };
  if (Array.isArray(value)) return { origin: moved, value: value.map((item) => withPrefix(item, prefix)) };
  if (!(value instanceof Map)) return { origin: moved, value, typed };
  return { origin: moved, value: new Map([...value].map(([name, item]) => [name, withPrefix(item, prefix)])) };
}

/** A placeholder for a required variable with no value, so that the graph can still be checked and planned. */
function standIn(name: string, { value, origin }: Located): Located {
  if (typeof value !== 'string') refuse(origin, `"${name}" needs a text that says what to give and where to get it`);
  return { value: name, origin: { ...origin, missingVariable: { variable: name, advice: value.trim() } } };
}

/** `mapping` with the value at the path replaced, and its other entries as they were. */
function withValueAt(mapping: Located | undefined, [name, ...rest]: readonly string[], value: Located): Located {
  if (name === undefined) return value;
  const entries = new Map(entriesOf(mapping, `what holds "${name}"`));
  return {
    origin: mapping?.origin ?? value.origin,
    value: entries.set(name, withValueAt(entries.get(name), rest, value)),
  };
}

class Expansion {
  readonly drafts = new Map<string, StageDraft>();
  readonly variables: string[] = [];
  readonly #files = new Map<string, ReturnType<typeof readLocated>>();
  #includes = 0;
  /** The full names of the stages as written, before their matrices. */
  readonly written: string[] = [];
  /** What the outermost file asks to be run when a command names no stage. */
  targets: Located[] = [];

  constructor(private readonly settings: ReadonlyMap<string, Located>) {}

  addFile({ file, prefix, given, replacements, includers }: Inclusion): void {
    const sections = fieldsOf(memoised(this.#files, file, () => readLocated(file))(prefix), 'a pipeline', SECTIONS);
    const required = entriesOf(sections.get('required'), '"required"');
    const declared = new Map([...entriesOf(sections.get('vars'), '"vars"'), ...required]);
    for (const [name, { origin }] of given) {
      if (!declared.has(name))
        refuse(origin, `the included pipeline has no variable "${name}". ${suggest(name, [...declared.keys()])}`);
    }
    for (const name of declared.keys()) {
      this.variables.push(prefix + name);
      const setting = this.settings.get(prefix + name);
      if (setting) given.set(name, setting);
    }
    for (const [name, advice] of required)
      if ((given.get(name)?.value ?? null) === null) given.set(name, standIn(prefix + name, advice));
    const scope = new VariableScope(declared, given);
    if (includers.length === 0)
      this.targets = itemsOf(sections.get('targets')).flatMap((target) => itemsOf(scope.fill(target)));
    for (const [name, definition] of entriesOf(sections.get('include'), '"include"')) {
      this.#addInclude(name, { definition, scope }, { prefix, replacements, includers: [...includers, file] });
    }
    for (const [name, definition] of entriesOf(sections.get('stages'), '"stages"')) {
      this.written.push(prefix + name);
      this.#addStage(name, replacements.get(prefix + name) ?? { definition, scope }, prefix);
    }
  }

  #addInclude(name: string, { definition, scope }: WrittenStage, outer: Omit<Inclusion, 'file' | 'given'>): void {
    const { prefix: outerPrefix, includers } = outer;
    const isShort = typeof definition.value === 'string';
    const fields = isShort
      ? new Map([['pipeline', definition]])
      : fieldsOf(definition, `the include "${name}"`, ['pipeline', 'vars', 'replace', 'matrix']);
    const written = fields.get('pipeline') ?? refuse(definition.origin, `the include "${name}" needs a "pipeline"`);
    for (const cell of cellsOf(name, definition.origin, fields.get('matrix'), scope)) {
      if (++this.#includes > MOST_INCLUDES) refuse(definition.origin, 'a pipeline may have 10,000 includes at most');
      const { value, origin } = cell.scope.fill(written);
      const file = findPipeline(String(value), origin.folder) ?? refuse(origin, noSuchPipeline(String(value)));
      if (includers.includes(file)) refuse(origin, `${value} includes itself`);
      const prefix = cell.name === NO_PREFIX ? outerPrefix : `${outerPrefix}${cell.name}/`;
      const given = [...entriesOf(fields.get('vars'), '"vars"')].map(
        ([variable, item]) => [variable, cell.scope.fill(item)] as const,
      );
      const replaced = [...entriesOf(fields.get('replace'), '"replace"')];
      const own = replaced.map(
        ([stage, item]) => [prefix + stage, { definition: withPrefix(item, prefix), scope: cell.scope }] as const,
      );
      const before = this.written.length;
      this.addFile({
        file,
        prefix,
        given: new Map(given),
        replacements: new Map([...own, ...outer.replacements]),
        includers,
      });
      const added = this.written.slice(before).map((stage) => stage.slice(prefix.length));
      for (const [stage, { origin }] of replaced) {
        if (!added.includes(stage))
          refuse(origin, `the included pipeline has no stage "${stage}". ${suggest(stage, added)}`);
      }
    }
  }

  #addStage(written: string, { definition, scope }: WrittenStage, prefix: string): void {
    const { origin } = definition;
    const fields = fieldsOf(definition, `stage "${written}"`);
    const matrix = fields.get('matrix');
    fields.delete('matrix');
    for (const cell of cellsOf(written, origin, matrix, scope)) {
      const name = prefix + cell.name;
      if (!STAGE_NAME.test(name)) refuse(origin, `"${name}" cannot name a stage. Use letters, digits and _ - . /`);
      if (this.drafts.get(name)?.origin === origin)
        refuse(origin, `"${cell.name}" is given twice, so two stages would have that name`);
      if (this.drafts.has(name))
        refuse(origin, `there is already a stage "${name}", at ${this.drafts.get(name)?.origin.place}`);
      if (this.drafts.size >= MOST_STAGES) refuse(origin, 'a pipeline may have 100,000 stages at most');
      const filled = [...fields].map(([field, item]) => [field, cell.scope.fill(item)] as const);
      this.drafts.set(name, { name, group: prefix + written, origin, fields: new Map(filled) });
    }
  }

  setParameter(name: string, setting: Located): void {
    const steps = name.split('.');
    if (steps.length === 1) refuse(setting.origin, `there is no variable "${name}". ${suggest(name, this.variables)}`);
    // A stage's name may hold dots too, so the longest that fits is taken.
    for (let cut = steps.length - 1; cut > 0; cut--) {
      const [stage, parameter] = [steps.slice(0, cut).join('.'), keyword(steps[cut])];
      const drafts = [...this.drafts.values()].filter((draft) => draft.name === stage || draft.group === stage);
      for (const { fields, origin } of drafts)
        fields.set(
          parameter,
          withValueAt(fields.get(parameter), steps.slice(cut + 1), withPrefix(setting, origin.prefix)),
        );
      if (drafts.length > 0) return;
    }
    refuse(setting.origin, `there is no stage "${steps[0]}". ${suggest(steps[0], [...this.drafts.keys()])}`);
  }
}

/** Each of `set` is `name=value`, where the name is a variable or `stage.parameter`. */
export function expand(
  file: string,
  set: readonly string[],
  workingFolder: string,
): Pick<Expansion, 'drafts' | 'written' | 'targets'> {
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
