import { dateIn } from './dates.js';
import { type Block, isSimpleCell, type Page, textOf } from './page.js';

/** A page's headline, its title and its date of publication. */

const LONGEST_HEADLINE = 300;
const SHORTEST_PLAIN_HEADLINE = 15;
/** A block scores the share of the title that it repeats, if that is over `LEAST_REPEATED`, and more as an `<h1>`. */
const [LEAST_REPEATED, H1_SCORE] = [0.3, 0.4];
/** What is left of the score of a block that is no heading, and of one in a link or under an unwanted mark. */
const [PLAIN_SHARE, DOUBTFUL_SHARE] = [0.6, 0.6];
const TITLE_SEPARATOR = / (?:[-|–—·•»«/]|::) | ?[|｜] ?/;
/** How many blocks before and after the headline may hold the date. */
const [DATE_BEFORE, DATE_AFTER] = [3, 8];
const LONGEST_DATE_LINE = 80;
/** A heading that follows this much text starts a section, whose dates are not the page's. */
const LONGEST_LEAD = 400;
/** How many of a page's first blocks may be its banner. */
const BANNER_BLOCKS = 10;

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
}

function isH1({ element }: Block): boolean {
  return element.box.name === 'h1';
}

/** The index of the block that best repeats the declared title, else of the first `<h1>`, else -1. */
export function findHeadline(page: Page, isFurniture: (block: Block) => boolean): number {
  const { title, sharedTitle, siteName } = page.metadata;
  const titles = [title, sharedTitle].map(lettersOf);
  const site = lettersOf(siteName);
  const longest = Math.max(Buffer.byteLength(title), Buffer.byteLength(sharedTitle));
  let [best, bestScore] = [-1, 0];
  page.blocks.forEach((block, index) => {
    const { isInHeading, box } = block.element;
    if (block.weight > LONGEST_HEADLINE) return;
    if (!isInHeading && (block.weight < SHORTEST_PLAIN_HEADLINE || block.linked > 0 || isFurniture(block))) return;
    if (!isInHeading && (bestScore >= PLAIN_SHARE || block.end - block.start > longest)) return;
    const letters = lettersOf(textOf(page, block));
    if (letters === '' || letters === site) return;
    const repeated = Math.max(...titles.map((whole) => (whole.includes(letters) ? letters.length / whole.length : 0)));
    const evidence = (repeated > LEAST_REPEATED ? repeated : 0) + (box.name === 'h1' ? H1_SCORE : 0);
    const isDoubtful = isFurniture(block) || block.linked > 0;
    const score = evidence * (isInHeading ? 1 : PLAIN_SHARE) * (isDoubtful ? DOUBTFUL_SHARE : 1);
    if (score > bestScore) [best, bestScore] = [index, score];
  });
  return best < 0 ? best : pastSiteName(page, best, isFurniture);
}

/** A heading that repeats only the end of "Page - Site" is the site's name, if the page's own heading follows it. */
function pastSiteName(page: Page, found: number, isFurniture: (block: Block) => boolean): number {
  const { blocks, metadata } = page;
  const parts = metadata.title.split(TITLE_SEPARATOR).map(lettersOf);
  if (parts.length < 2 || parts.at(-1) !== lettersOf(textOf(page, blocks[found]))) return found;
  const named = parts.slice(0, -1).join('');
  const isDoubtful = isFurniture(blocks[found]) || blocks[found].linked > 0;
  const own = blocks.findIndex((block, index) => {
    if (index <= found || !block.element.isInHeading || isFurniture(block)) return false;
    const letters = lettersOf(textOf(page, block));
    return (isDoubtful && isH1(block)) || letters === named || (isFurniture(blocks[found]) && letters.endsWith(named));
  });
  return own < 0 ? found : own;
}

/** Some sites declare their own name as every page's title. It is then the link above the page's only `<h1>`. */
function isSiteName(page: Page, declared: string, headline: number): boolean {
  const name = lettersOf(declared);
  const repeatsName = (block: Block): boolean => lettersOf(textOf(page, block)) === name;
  if (page.blocks.some((block, index) => index !== headline && isH1(block) && !repeatsName(block))) return false;
  if (name === lettersOf(page.metadata.siteName)) return true;
  return page.blocks
    .slice(0, Math.min(headline, BANNER_BLOCKS))
    .some((block) => block.linked > 0 && repeatsName(block));
}

export function headingOf(page: Page, headline: number): string {
  return headline < 0 ? '' : textOf(page, page.blocks[headline]).replace(/\s+/g, ' ').trim();
}

/** The headline if the declared title repeats it, else that title without the name of the site. */
export function titleOf(page: Page, headline: number): string | undefined {
  const { title, sharedTitle, siteName } = page.metadata;
  const heading = headingOf(page, headline);
  const declared = sharedTitle || title;
  const letters = lettersOf(heading);
  const repeats = (whole: string): boolean =>
    whole.startsWith(letters) || (whole.includes(letters) && letters.length > LEAST_REPEATED * whole.length);
  if (!declared || (heading && [title, sharedTitle].map(lettersOf).some(repeats))) return heading || undefined;
  if (heading && isSiteName(page, declared, headline)) return heading;
  const parts = declared.split(TITLE_SEPARATOR);
  const last = parts.at(-1) as string;
  const isShort = 2 * last.length < declared.length;
  const isAbove = page.blocks.some((block, index) => index < headline && isH1(block) && textOf(page, block) === last);
  const isSite = last === siteName || isAbove || (isShort && (/[|｜]/.test(declared) || !(siteName || sharedTitle)));
  if (parts.length === 1 || !isSite) return declared;
  return declared.slice(0, declared.length - last.length).replace(/[-|–—·•»«/:｜ ]+$/, '') || declared;
}

/** The last block after `start` that may hold the page's date. */
function lastDateBlock({ blocks }: Page, start: number): number {
  let weight = 0;
  for (let index = start + 1; index <= start + DATE_AFTER && index < blocks.length; index++) {
    if (weight > LONGEST_LEAD && blocks[index].element.isInHeading) return index - 1;
    weight += blocks[index].weight;
  }
  return start + DATE_AFTER;
}

/** A date that starts a row of a table is that of the row's event. */
function startsRow({ element: { cell } }: Block): boolean {
  return isSimpleCell(cell) && cell.ordinal === 1 && (cell.parent?.ordinal ?? 0) > 1;
}

/** The declared date, else one that stands near the block `start`, where the main text begins. */
export function publishedOf(page: Page, start: number): string | undefined {
  const { published, date, times } = page.metadata;
  const [first, last] = [Math.max(0, start - DATE_BEFORE), lastDateBlock(page, start)];
  const declared = published ?? times.find(({ block }) => block >= first && block <= last)?.date ?? date;
  if (declared) return declared;
  for (const block of page.blocks.slice(first, last + 1)) {
    const { element, weight } = block;
    const isDateLine = weight <= LONGEST_DATE_LINE && !element.isInHeading && !startsRow(block);
    const written = isDateLine && dateIn(textOf(page, block));
    if (written) return written;
  }
  return undefined;
}
