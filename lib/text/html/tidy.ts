import { sum } from '../../algorithms/collections.js';
import type { Leaning } from './favors.js';
import { type Block, type Element, type Page, textOf } from './page.js';
import { hasPrice, isCopyright, isPointer } from './phrases.js';

/** The last pass over the chosen blocks, which removes those that make sense only beside the page's other parts. */

const SENTENCE_END = /[\p{Sentence_Terminal}…:][\p{P}\s]{0,3}$/u;
const TEXT_ELEMENTS = new Set(['p', 'dt', 'dd', 'blockquote', 'caption', 'summary']);
/** A text is an article if this share of it is in paragraphs. */
const ARTICLE_SHARE = 0.7;
const LONGEST_LABEL = 30;
const LABEL_COPIES = 3;
const LONGEST_INTRODUCTION = 40;
const NEARBY = 3;
const LONGEST_ORNAMENT = 5;
const LONGEST_VALUE = 100;
const LONGEST_NOTICE = 160;

function isStructured({ element }: Block): boolean {
  return element.isInHeading || element.isPreformatted || TEXT_ELEMENTS.has(element.box.name);
}

/** A line such as `|` or `* * *`. */
function isOrnament(page: Page, block: Block): boolean {
  const { cell, isPreformatted } = block.element;
  return block.weight <= LONGEST_ORNAMENT && !cell && !isPreformatted && !/[\p{L}\p{N}]/u.test(textOf(page, block));
}

/** Highlighters put a listing's line numbers in a cell of their own, before the cell of its code. */
function isLineNumbers(page: Page, index: number): boolean {
  const block = page.blocks[index];
  const { cell, isPreformatted } = block.element;
  const next = page.blocks.at(index + 1)?.element;
  if (!cell || !isPreformatted || !next?.isPreformatted || next.cell === cell || next.cell?.parent !== cell.parent)
    return false;
  const numbers = textOf(page, block).trim().split(/\s+/).map(Number);
  return numbers.every((number, at) => number === numbers[0] + at);
}

/** A notice of copyright, or a pointer to another article. */
function isNotice(page: Page, block: Block): boolean {
  const { weight, linked, element } = block;
  if (weight > LONGEST_NOTICE || element.isPreformatted || element.cell) return false;
  const text = textOf(page, block);
  return isCopyright(text) || (linked > 0 && isPointer(text));
}

/**
 * In a text that is made of paragraphs, a few words in a bare box are a credit or a button. A price stays, and so does
 * a date whose mark was removed.
 */
function withoutStrayLines(page: Page, kept: number[], lightest: number): number[] {
  const blocks = kept.map((index) => page.blocks[index]);
  const inParagraphs = sum(blocks, ({ element, weight }) => (element.box.name === 'p' ? weight : 0));
  if (inParagraphs < ARTICLE_SHARE * sum(blocks, ({ weight }) => weight)) return kept;
  return kept.filter((_, at) => {
    const block = blocks[at];
    if (block.weight >= lightest || isStructured(block) || block.element.item || block.element.cell) return true;
    const text = textOf(page, block);
    return SENTENCE_END.test(text) || hasPrice(text) || block.element.cause === 'date';
  });
}

/** Pages repeat a text for each size of screen, and a label such as "Reply" for each item. */
function withoutRepeats(page: Page, kept: number[]): number[] {
  const texts = kept.map((index) => textOf(page, page.blocks[index]));
  const copies = new Map<string, { first: number; count: number }>();
  texts.forEach((text, at) => {
    const known = copies.get(text);
    if (known) known.count++;
    else copies.set(text, { first: at, count: 1 });
  });
  const firstOf = (at: number): number => copies.get(texts[at])?.first ?? at;
  const isCopy = (at: number): boolean => firstOf(at) < at;
  const listOf = (index: number): Element | undefined => page.blocks[index].element.item?.parent;
  // Lists of one form, such as those of a series of events, share some items without being copies of one another.
  const originalLists = new Set(kept.flatMap((index, at) => (isCopy(at) ? [] : (listOf(index) ?? []))));
  const isSharedItem = (at: number): boolean => {
    const list = listOf(kept[at]);
    return list !== undefined && originalLists.has(list) && list !== listOf(kept[firstOf(at)]);
  };
  return kept.filter((index, at) => {
    const block = page.blocks[index];
    if (block.weight >= LONGEST_LABEL && isSharedItem(at)) return true;
    if (block.element.isPreformatted || (block.element.cell && block.weight < LONGEST_VALUE)) return true;
    // A writer may say one thing twice, but does not repeat a run of paragraphs.
    const isEcho = !isStructured(block) || isCopy(at - 1) || isCopy(at + 1) || firstOf(at) >= at - NEARBY;
    if (block.weight >= LONGEST_LABEL) return !(isCopy(at) && isEcho);
    if (hasPrice(texts[at])) return at === 0 || texts[at] !== texts[at - 1];
    return isStructured(block) || block.element.box.name === 'li' || (copies.get(texts[at])?.count ?? 0) < LABEL_COPIES;
  });
}

/** A heading, or a few words that end in a colon. */
function isIntroduction(page: Page, index: number): boolean {
  const block = page.blocks[index];
  if (block.element.isInHeading) return true;
  if (block.weight >= LONGEST_INTRODUCTION || block.element.item || block.element.cell) return false;
  return textOf(page, block).endsWith(':');
}

/** A heading goes with what it introduced, such as a list of links. */
function withoutEmptyHeadings(page: Page, kept: number[], headline: number): number[] {
  const { blocks } = page;
  const left: number[] = [];
  for (const index of kept.toReversed()) {
    const next = left.at(-1);
    if (next !== index + 1 && index !== headline && isIntroduction(page, index)) {
      if (next === undefined || blocks[next].element.isInHeading) continue;
      if (next > index + 2 && 2 * blocks[index + 1].linked > blocks[index + 1].weight) continue;
    }
    left.push(index);
  }
  return left.reverse();
}

export function tidy(page: Page, kept: number[], headline: number, leaning: Leaning): number[] {
  const others = kept.filter((index) => !isNotice(page, page.blocks[index]));
  const lines = withoutRepeats(page, withoutStrayLines(page, others, leaning.lightestLine));
  return withoutEmptyHeadings(page, lines, headline).filter(
    (index) => !isOrnament(page, page.blocks[index]) && !isLineNumbers(page, index),
  );
}
