import { isRemote } from '../../lib/messages/paths.js';
import { FIGURE_KINDS } from '../../schemas/figures.js';
import type { Kind } from '../../schemas/kinds.js';
import { FileLink } from '../pipeline/links.js';
import type { StageRun } from './stage-run.js';

/** Rows on their way to a corpus, and rows on their way to a trainer. The last stage of each is a result. */
const FAMILIES: readonly (readonly Kind[])[] = [
  ['pages', 'documents'],
  ['tokens', 'sequences', 'masked-sequences'],
];

/** Stages of these kinds read rows and pass none on. */
const SIDE_KINDS: readonly Kind[] = [...FIGURE_KINDS.filter((kind) => kind !== 'model'), 'tokenizer', 'ngram-model'];

/** Whether making its rows again would take a download. */
function comesFromDownload({ node, needs }: StageRun): boolean {
  if (node.from.length > 0) return needs.some((need) => !need.isStored && comesFromDownload(need));
  const links = node.links.filter((link) => link instanceof FileLink);
  return links.length === 0 || links.some(({ patterns }) => patterns.some(({ text }) => isRemote(text)));
}

/** Whether a stage's rows are only a step towards those of a later stage, so that a disk budget may free them. */
export function isIntermediate(stage: StageRun): boolean {
  const { node, dependants, services } = stage;
  const family = FAMILIES.find((kinds) => kinds.includes(node.kind));
  if (!family || node.options.store !== undefined || node.stage.process || services.named?.includes(node)) return false;
  const passesOn = ({ node: { kind } }: StageRun): boolean => kind === 'exported-files' || family.includes(kind);
  const isStep =
    dependants.some(passesOn) && dependants.every((one) => passesOn(one) || SIDE_KINDS.includes(one.node.kind));
  return isStep && !comesFromDownload(stage);
}

/** Whether a result that a disk budget has freed still counts as done. To a command that only opens results, it does. */
export function staysFreed(stage: StageRun): boolean {
  return stage.services.named === undefined || isIntermediate(stage);
}
