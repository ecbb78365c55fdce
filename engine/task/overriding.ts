import type { Task } from '../pipeline/stage.js';

/** The same task with some of its members replaced. */
export function overriding(task: Task, replaced: Partial<Task>): Task {
  return new Proxy(task, {
    get(_, name) {
      if (name in replaced) return Reflect.get(replaced, name);
      const value = Reflect.get(task, name);
      // The task's methods use private fields, which a proxy lacks.
      return typeof value === 'function' ? value.bind(task) : value;
    },
  });
}
