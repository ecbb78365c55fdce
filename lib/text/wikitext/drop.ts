import { decodeHTMLStrict } from 'entities/decode';
import { BEHAVIOUR_SWITCH, hasWords, paragraphLines } from './blocks.js';
import { prefixOf, replaceLinks } from './links.js';
import { replacePairs, TEMPLATE_BRACES } from './nesting.js';
import { COMMON_ELEMENTS, replaceTags } from './tags.js';

/**
 * The text that WikiExtractor 2.75 (April 2019) gives when it has no template pages, holes included.
 * Departures: the title is not repeated, and no blank line separates paragraphs.
 */

const KEPT_PREFIXES = ['w', 'wiktionary', 'wikt'];

function labelOf(target: string, label: string | undefined): string {
  const prefix = prefixOf(target.startsWith(':') ? target.slice(1) : target);
  if (prefix !== undefined && !KEPT_PREFIXES.includes(prefix)) return '';
  return label === undefined ? target : label.slice(label.lastIndexOf('|') + 1).trim();
}

function numbered(word: string): () => string {
  let count = 0;
  return () => `${word}_${++count}`;
}

function tidy(text: string): string {
  return text
    .replace(/'{5}|'{3}/g, '')
    .replace(/"?''"?/g, '"')
    .replaceAll('<<', '«')
    .replaceAll('>>', '»')
    .replaceAll('\t', ' ')
    .replace(/ {2,}/g, ' ')
    .replace(/\.{4,}/g, '...')
    .replace(/,([,.])/g, '$1');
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
  const lines = paragraphLines(tidy(replaceLinks(plain, labelOf).replace(BEHAVIOUR_SWITCH, '')));
  return lines
    .map((line) => decodeHTMLStrict(line).trim())
    .filter(isKept)
    .join('\n');
}
