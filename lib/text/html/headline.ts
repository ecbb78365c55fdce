import { dateIn } from './dates.js';
import { type Block, type Page, textOf } from './page.js';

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

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');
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
  return best;
}

/** The headline if the declared title repeats it, else that title without the name of the site. */
export function titleOf(page: Page, headline: number): string | undefined {
  const { title, sharedTitle, siteName } = page.metadata;
  const heading = headline < 0 ? '' : textOf(page, page.blocks[headline]).replace(/\s+/g, ' ').trim();
  const declared = sharedTitle || title;
  const letters = lettersOf(heading);
  const repeats = (whole: string): boolean =>
    whole.startsWith(letters) || (whole.includes(letters) && letters.length > LEAST_REPEATED * whole.length);
  if (!declared || (heading && [title, sharedTitle].map(lettersOf).some(repeats))) return heading || undefined;
  const parts = declared.split(TITLE_SEPARATOR);
  const last = parts.at(-1) as string;
  const isShort = 2 * last.length < declared.length;
  const isSite = last === siteName || (isShort && (/[|｜]/.test(declared) || !(siteName || sharedTitle)));
  if (parts.length === 1 || !isSite) return declared;
  return declared.slice(0, declared.length - last.length).replace(/[-|–—·•»«/:｜ ]+$/, '') || declared;
}

/** The declared date, else one that stands near the block `start`, where the main text begins. */
export function publishedOf(page: Page, start: number): string | undefined {
  const { published, date, times } = page.metadata;
  const [first, last] = [Math.max(0, start - DATE_BEFORE), start + DATE_AFTER];
  const declared = published ?? times.find(({ block }) => block >= first && block <= last)?.date ?? date;
  if (declared) return declared;
  for (const block of page.blocks.slice(first, last + 1)) {
    const { element, weight } = block;
    const isDateLine = weight <= LONGEST_DATE_LINE && !element.isInHeading;
    const written = isDateLine && dateIn(textOf(page, block));
    if (written) return written;
  }
  return undefined;
}
