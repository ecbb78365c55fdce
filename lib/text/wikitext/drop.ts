import { decodeHTMLStrict } from 'entities/decode';
import { HEADING, hasWords, NOT_A_PARAGRAPH, TABLE_END, TABLE_START } from './blocks.js';
import { prefixOf, replaceExternalLinks, replaceInternalLinks } from './links.js';
import { replacePairs, TEMPLATE_BRACES } from './nesting.js';
import { COMMON_ELEMENTS, replaceTags } from './tags.js';

/**
 * The text that WikiExtractor 2.75 (April 2019) gives when it has no template pages, holes included.
 * Departures: the title is not repeated, and no blank line separates paragraphs.
 */

const KEPT_PREFIXES = ['w', 'wiktionary', 'wikt'];
const BEHAVIOUR_SWITCH = /__[A-ZÀ-Ý]+(?:_[A-ZÀ-Ý]+){0,4}__/g;

function labelOf(target: string, label: string | undefined): string {
  const prefix = prefixOf(target.startsWith(':') ? target.slice(1) : target);
  if (prefix !== undefined && !KEPT_PREFIXES.includes(prefix)) return '';
  return label === undefined ? target : label.slice(label.lastIndexOf('|') + 1).trim();
}

function numbered(word: string): () => string {
  let count = 0;
  return () => `${word}_${++count}`;
}

/** Most lines have nothing to tidy, and one search is quicker than the replacements. */
const UNTIDY = /<<|>>|\t| [ ]|\.\.\.\.|,[,.]/;
/** An item of a list or a table's cell, which no tidying can turn into a paragraph or the end of a table. */
const NEVER_KEPT = /^(?:[*#;!]|\|[^}'_[])/;

function withoutMarkup(source: string): string {
  const linked = replaceExternalLinks(source, '');
  const line = linked.includes('__') ? linked.replace(BEHAVIOUR_SWITCH, '') : linked;
  return line.includes("''") ? line.replace(/'''(?:'')?/g, '').replace(/"?''"?/g, '"') : line;
}

function tidy(source: string): string {
  if (source === '' || NEVER_KEPT.test(source)) return '';
  const line = withoutMarkup(source);
  if (!UNTIDY.test(line)) return line;
  return line
    .replaceAll('<<', '«')
    .replaceAll('>>', '»')
    .replaceAll('\t', ' ')
    .replace(/ {2,}/g, ' ')
    .replace(/\.{4,}/g, '...')
    .replace(/,([,.])/g, '$1');
}

/** The page's lines, with an empty one in place of each that is not part of a paragraph. */
function paragraphLines(lines: readonly string[]): string[] {
  let openTables = 0;
  return lines.map((line) => {
    if (line === '') return '';
    if (HEADING.test(line)) {
      // A table that a template closes would otherwise swallow the rest of the page.
      openTables = 0;
      return '';
    }
    if (TABLE_START.test(line)) {
      if (!line.trimEnd().endsWith('|}')) openTables++;
      return '';
    }
    if (openTables > 0) {
      const isLast = TABLE_END.test(line) && --openTables === 0;
      return isLast ? line.replace(TABLE_END, '').trimStart() : '';
    }
    return NOT_A_PARAGRAPH.test(line) ? '' : line;
  });
}

function isKept(line: string): boolean {
  const isParenthesised = line.startsWith('(') && line.endsWith(')');
  return hasWords(line) && !isParenthesised && !line.startsWith('{') && !line.endsWith('}');
}

export function dropTemplates(wikitext: string): string {
  const elements = new Map(COMMON_ELEMENTS)
    .set('small', () => '')
    .set('math', numbered('formula'))
    .set('code', numbered('codice'));
  const plain = replacePairs(replaceTags(wikitext, elements, ''), TEMPLATE_BRACES, () => '');
  return paragraphLines(replaceInternalLinks(plain, labelOf).split('\n').map(tidy))
    .map((line) => (line.includes('&') ? decodeHTMLStrict(line) : line).trim())
    .filter(isKept)
    .join('\n');
}
