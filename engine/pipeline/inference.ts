import type { Field } from 'apache-arrow';
import { groupBy } from '../../lib/algorithms/collections.js';
import { joinFields } from '../../lib/arrow/widen.js';
import { UsageError } from '../../lib/messages/errors.js';
import { FileLink, replaceAll } from './links.js';
import { refuse } from './located.js';
import { Reference } from './params.js';
import type { StageNode } from './pipeline.js';
import type { Declaration } from './stage.js';

/** Fills in the parameters that a stage takes from what other stages declare of the rows, such as their language. */

type Step = (node: StageNode) => readonly StageNode[];

/** The first declaration of a fact on each path that leads away from a stage. */
function nearest(start: StageNode, fact: string, step: Step): Declaration[] {
  const found: Declaration[] = [];
  const reached = new Set(step(start));
  for (const node of reached) {
    const value = node.stage.declares?.(node.params as never)[fact];
    if (value !== undefined) found.push({ stage: node.name, value });
    else for (const next of step(node)) reached.add(next);
  }
  return found;
}

/** An inferred value may name a file, which is then found or downloaded like one that the user wrote. */
function addParameters(node: StageNode, inferred: object): void {
  const links = [...node.links];
  const isReference = (value: unknown): value is Reference => value instanceof Reference;
  const linked = replaceAll(inferred, isReference, ({ texts: [text] }) => {
    links.push(new FileLink('file', [{ text, origin: node.origin }]));
    return links.at(-1);
  });
  Object.assign(node, { params: { ...(node.params as object), ...(linked as object) }, links });
}

/** It runs once the whole graph is known, and before anything reads `params`, so that the values enter the keys. */
export function inferParameters(nodes: readonly StageNode[]): void {
  const edges = nodes.flatMap((taker) => taker.from.map((giver) => ({ giver, taker })));
  const edgesFrom = groupBy(edges, ({ giver }) => giver);
  const takers: Step = (node) => edgesFrom.get(node)?.map(({ taker }) => taker) ?? [];
  for (const node of nodes) {
    try {
      const from = node.from.map(({ name }, at) => [name, node.pickedOutputs[at]].filter(Boolean).join('@'));
      const inferred = node.stage.infer?.(
        node.params as never,
        (fact) => {
          const above = nearest(node, fact, ({ from }) => from);
          return above.length > 0 ? above : nearest(node, fact, takers);
        },
        from,
      );
      if (inferred) addParameters(node, inferred);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      refuse(node.origin, `stage "${node.name}" ${error.message}`);
    }
  }
}

/** Follows the columns of documents down the pipeline, as far as they are known, and lets each stage check them. */
export function checkColumns(nodes: readonly StageNode[]): void {
  const known = new Map<StageNode, readonly Field[] | undefined>();
  for (const node of nodes) {
    const inputs = node.from.map((input) => known.get(input));
    const isKnown = inputs.length > 0 && inputs.every((fields) => fields !== undefined);
    try {
      known.set(node, node.stage.columns?.(node.params as never, isKnown ? joinFields(inputs) : undefined));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      refuse(node.origin, `stage "${node.name}": ${error.message}`);
    }
  }
}
