import { type Element, isSimpleCell, type Page, textOf } from './page.js';

/** Tells the links that are a part of the main text from those that only lead away from it. */

/** A block with this much text outside links is a sentence, however long its links are. */
const SENTENCE_WEIGHT = 60;
const MOST_LIST_LINKS = 0.8;
/** A few words before a colon, such as "Related:", are a label and not a sentence. */
const LEAST_ANNOUNCING_PROSE = 15;
/** Links that are longer than this, on average, are the headlines of other articles. */
const LONGEST_ITEM = 40;
const ADDRESS = /^(?:https?:\/\/|www\.)\S+$/;

/** Whether a list has plain text too, or is announced by a sentence, or has short items between two paragraphs. */
export function isListInText(page: Page, list: Element, container: Element): boolean {
  const { firstBlock, endBlock } = list;
  if (list.name !== 'ul' || firstBlock <= container.firstBlock) return false;
  const linked = page.totals.linked.of(list);
  const before = page.blocks[firstBlock - 1];
  if (linked < MOST_LIST_LINKS * page.totals.weight.of(list)) return true;
  if (before.prose > LEAST_ANNOUNCING_PROSE && /[:：]/.test(textOf(page, before).slice(-1))) return true;
  if (endBlock >= container.endBlock || linked >= LONGEST_ITEM * (endBlock - firstBlock)) return false;
  return before.prose > SENTENCE_WEIGHT && 2 * page.blocks[endBlock].prose > SENTENCE_WEIGHT;
}

/** A link on a line of its own stays if it is an address, a cell, an item of such a list, or a paragraph's heading. */
export function withoutLinks(page: Page, container: Element, kept: number[], mostLinked: number): number[] {
  const plainWeight = (index: number): number => page.blocks[index].weight - page.blocks[index].linked;
  return kept.filter((index, at) => {
    const block = page.blocks[index];
    const { isInHeading, cell, item } = block.element;
    if (block.linked <= mostLinked * block.weight || plainWeight(index) > SENTENCE_WEIGHT) return true;
    if (isInHeading) return kept[at + 1] === index + 1 && plainWeight(index + 1) > SENTENCE_WEIGHT;
    if (isSimpleCell(cell) && (cell.parent as Element).ordinal > 1) return true;
    const list = item?.parent;
    if (list?.list && item?.firstBlock === index && list.endBlock - list.firstBlock > 1) return true;
    return (list && isListInText(page, list, container)) || ADDRESS.test(textOf(page, block));
  });
}
