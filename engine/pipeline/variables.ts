import { suggest } from '../../lib/messages/suggest.js';
import { entriesOf, type Located, type MissingVariable, type Origin, refuse, textOf } from './located.js';

/** `${name}` or `${name.field}`. `$${` stands for a plain `${`. */
const USE = /\$\$\{|\$\{([^{}]*)\}/g;
const WHOLE_USE = /^\$\{([^{}]*)\}$/;
const MOST_CHARACTERS = 100_000;
const MOST_VALUES = 1_000_000;

/** Variables, which may use one another in any order. */
export class VariableScope {
  readonly #values: Map<string, Located>;
  readonly #inProgress = new Set<string>();

  /** `given` are final, and win over `declared`, which are as written. */
  constructor(
    private readonly declared: ReadonlyMap<string, Located>,
    given: ReadonlyMap<string, Located>,
    private readonly outer?: VariableScope,
  ) {
    this.#values = new Map(given);
  }

  with(given: ReadonlyMap<string, Located>): VariableScope {
    return new VariableScope(new Map(), given, this);
  }

  get #names(): string[] {
    return [...this.declared.keys(), ...this.#values.keys(), ...(this.outer ? this.outer.#names : [])];
  }

  #variable(name: string, origin: Origin): Located | undefined {
    const written = this.declared.get(name);
    if (written && !this.#values.has(name)) {
      if (this.#inProgress.has(name)) refuse(origin, `the variable "${name}" is defined by itself`);
      this.#inProgress.add(name);
      this.#values.set(name, this.fill(written));
    }
    const value = this.#values.get(name);
    return value || !this.outer ? value : this.outer.#variable(name, origin);
  }

  #lookUp(expression: string, origin: Origin): Located {
    const [name, ...fields] = expression.trim().split('.');
    let found =
      this.#variable(name, origin) ?? refuse(origin, `there is no variable "${name}". ${suggest(name, this.#names)}`);
    for (const field of fields) {
      const entries = entriesOf(found, `"${name}"`);
      found =
        entries.get(field) ?? refuse(origin, `"${name}" has no "${field}". ${suggest(field, [...entries.keys()])}`);
    }
    return found;
  }

  /** A path or a name is relative to where its beginning was written. */
  fillText(text: string, origin: Origin): Located & { value: string } {
    let leading = origin;
    let missingVariable: MissingVariable | undefined;
    const value = text.replace(USE, (_, expression: string | undefined, offset: number) => {
      if (expression === undefined) return '${';
      const found = this.#lookUp(expression, origin);
      if (found.value === null) refuse(origin, `the variable "${expression}" has no value. Give it one with --set.`);
      if (typeof found.value === 'object')
        refuse(origin, `"${expression}" is a list or a mapping, so it cannot stand in a text`);
      if (offset === 0) leading = { ...found.origin, place: origin.place };
      missingVariable ??= found.origin.missingVariable;
      return textOf(found);
    });
    if (value.length > MOST_CHARACTERS) refuse(origin, 'a text may have 100,000 characters at most');
    return { origin: { ...leading, missingVariable }, value };
  }

  /** Replaces every use of a variable. One that stands alone keeps its type. */
  fill(located: Located): Located {
    const filled = this.#fill(located);
    if (sizeOf(filled) > MOST_VALUES) refuse(located.origin, 'variables may make a million values at most');
    return filled;
  }

  #fill(located: Located): Located {
    const { value, origin } = located;
    if (Array.isArray(value)) return { origin, value: value.map((item) => this.#fill(item)) };
    if (value instanceof Map)
      return { origin, value: new Map([...value].map(([name, item]) => [name, this.#fill(item)])) };
    if (typeof value !== 'string') return located;
    const whole = WHOLE_USE.exec(value);
    return whole ? this.#lookUp(whole[1], origin) : this.fillText(value, origin);
  }
}

function sizeOf({ value }: Located): number {
  if (value === null || typeof value !== 'object') return 1;
  return [...value.values()].reduce((total, item) => total + sizeOf(item), 1);
}
