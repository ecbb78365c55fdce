import { UsageError } from '../../../lib/messages/errors.js';
import { suggest } from '../../../lib/messages/suggest.js';

/** The index of the label that the user asked for, in any letter case. A model with one output needs no name. */
export function findLabel(wanted: string | undefined, labels: readonly string[], model: string): number {
  if (wanted === undefined) {
    if (labels.length === 1) return 0;
    throw new UsageError(`${model} has ${labels.length} labels, so "label" must name one. ${suggest('', labels)}`);
  }
  const name = labels.includes(wanted) ? wanted : wanted.replace(/^__label__/, '');
  const exact = labels.indexOf(name);
  const index = exact >= 0 ? exact : labels.findIndex((label) => label.toLowerCase() === name.toLowerCase());
  if (index < 0) throw new UsageError(`${model} has no label "${name}". ${suggest(name, labels)}`);
  return index;
}
