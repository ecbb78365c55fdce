import { groupBy } from '../../lib/algorithms/collections.js';
import { suggest } from '../../lib/messages/suggest.js';

/** Finds the stages that a name stands for: one stage, the cells of a matrix, or those that match a pattern with `*`. */
export class Names {
  readonly #all: Set<string>;
  readonly #groups: Map<string, { name: string }[]>;

  /** `written` has every stage as it was written, before its matrix. */
  constructor(
    stages: readonly { name: string; group: string }[],
    private readonly written: ReadonlySet<string> = new Set(),
  ) {
    this.#all = new Set(stages.map(({ name }) => name));
    this.#groups = groupBy(stages, ({ group }) => group);
  }

  #matching(name: string): string[] {
    if (this.#all.has(name)) return [name];
    if (!name.includes('*')) return this.#groups.get(name)?.map((stage) => stage.name) ?? [];
    const parts = name.split('*').map((part) => part.replace(/[^\w/]/g, '\\$&'));
    const pattern = new RegExp(`^${parts.join('[^/]*')}$`);
    return [...this.#all].filter((stage) => pattern.test(stage));
  }

  /** Looks under the prefix first, then under each shorter one. */
  find(name: string, prefix = ''): string[] {
    const found = this.#matching(prefix + name);
    if (found.length > 0 || prefix === '') return found;
    return this.find(name, prefix.replace(/[^/]*\/$/, ''));
  }

  /** Whether the name is that of a matrix which an empty variable has left with no cell. */
  isEmptied(name: string, prefix = ''): boolean {
    return this.written.has(prefix + name) && this.#matching(prefix + name).length === 0;
  }

  /** For a command, the first steps of a name also stand for every stage under them. */
  select(name: string): string[] {
    if (this.#all.has(name)) return [name];
    const under = [...this.#all].filter((stage) => stage.startsWith(`${name}/`));
    return under.length > 0 ? under : this.#matching(name);
  }

  unknown(name: string, prefix = ''): string {
    const visible = [...this.#all].map((stage) => (stage.startsWith(prefix) ? stage.slice(prefix.length) : stage));
    return `there is no stage "${name}". ${suggest(name, visible)}`;
  }
}
