import { type Favor, LEANINGS } from './favors.js';
import { headingOf, publishedOf, titleOf } from './headline.js';
import { findMainText } from './main-text.js';
import { type Page, withBlock } from './page.js';
import { MOST_NODES, parsePage } from './parse.js';
import { render } from './render.js';
import { warmUp } from './warm-up.js';

/** From a page's HTML to its main text, title and date. The result depends on the page alone. */

export interface Extracted {
  readonly text: string;
  readonly title?: string;
  /** As YYYY-MM-DD. */
  readonly published?: string;
}

export const EXTRACTION_REASONS = {
  binary: 'The page is a binary file, served as HTML.',
  'too-many-elements': `The page has more than ${MOST_NODES / 1000},000 elements and paragraphs.`,
  'no-text': 'The page shows no text. It may be made of images, or be written by a script.',
  'no-main-text': 'The page has text only in its menus, links, forms and the like.',
} as const;

export type ExtractionReason = keyof typeof EXTRACTION_REASONS;

const SNIFFED_BYTES = 4096;
const MOST_CONTROL_SHARE = 0.02;
const FIRST_ACCENT = 0x300;
const PILE = /\p{M}{32}/uy;
const PILE_STEP = 32;
const [TAB, CR, ESCAPE, SPACE] = [0x09, 0x0d, 0x1b, 0x20];

/** One byte in ten of compressed data is a control character. A sound page has none, or a stray one. */
function isBinary(html: Buffer): boolean {
  const length = Math.min(html.length, SNIFFED_BYTES);
  let controls = 0;
  for (let at = 0; at < length; at++) {
    const byte = html[at];
    if (byte < TAB || (byte > CR && byte < SPACE && byte !== ESCAPE)) controls++;
  }
  return controls > 2 + MOST_CONTROL_SHARE * length;
}

/** In Unicode's form NFC. That takes quadratic time on a pile of accents, so a text with one is left as it is. */
function composed(text: string): string {
  // A long pile covers one of the places that are tried.
  for (let at = 0; at < text.length; at += PILE_STEP) {
    if (text.charCodeAt(at) < FIRST_ACCENT) continue;
    PILE.lastIndex = at;
    if (PILE.test(text)) return text;
  }
  return text.normalize();
}

/** The headline is in the text of every page or of none, wherever it stands. It is left out only if the title has it. */
function placeHeadline(
  page: Page,
  kept: number[],
  headline: number,
  title: string | undefined,
  favor: Favor,
): number[] {
  if (kept.length === 0 || title !== headingOf(page, headline)) return kept;
  if (LEANINGS[favor].keepsMargins) return withBlock(kept, headline);
  const { isInHeading, cell, item } = page.blocks[headline].element;
  const isEntry = !isInHeading && (cell ?? item) !== undefined;
  return isEntry || kept.length === 1 ? kept : kept.filter((index) => index !== headline);
}

function extractPage(bytes: Uint8Array, favor: Favor): Extracted | ExtractionReason {
  const html = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isBinary(html)) return 'binary';
  const page = parsePage(html);
  if (!page) return 'too-many-elements';
  if (page.blocks.length === 0) return 'no-text';
  const { kept, headline } = findMainText(page, favor);
  const title = titleOf(page, headline);
  const text = composed(render(page, placeHeadline(page, kept, headline, title, favor)));
  if (text.trim() === '') return 'no-main-text';
  return { text, title, published: publishedOf(page, headline < 0 ? kept[0] : headline) };
}

let isWarm = false;

/** `html` is UTF-8. A page with no main text gives the reason. */
export function extract(html: Uint8Array, favor: Favor = 'balance'): Extracted | ExtractionReason {
  if (!isWarm) warmUp((page) => extractPage(page, favor));
  isWarm = true;
  return extractPage(html, favor);
}
