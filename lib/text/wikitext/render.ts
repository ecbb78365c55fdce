import { decodeHTMLStrict } from 'entities/decode';
import type { Namespaces } from '../../formats/mediawiki/namespaces.js';
import { HEADING, hasWords, NOT_A_PARAGRAPH } from './blocks.js';
import { withoutEmphasis } from './emphasis.js';
import { plainChemistry, plainFormula, superscript } from './formulas.js';
import { BOX, type Count, GAP, HOLE, withoutHoles } from './holes.js';
import { linkLabels, MEDIA_FILE } from './link-labels.js';
import { type LinkRule, replaceExternalLinks, replaceInternalLinks } from './links.js';
import { Paragraphs } from './paragraphs.js';
import { withoutTables } from './tables.js';
import { COMMON_ELEMENTS, type ElementRules, LATER_BOXES, LATER_WRAPPERS, replaceTags, SPACE, shield } from './tags.js';
import { Arguments, MARK, setTemplatesAside } from './template-calls.js';
import { applyRule, type FindRule, templateName } from './template-table.js';
import { withOneVariant } from './variants.js';

/** A page's paragraphs as a reader sees them, one a line, with the templates that carry prose written out. */

export interface RenderSettings {
  readonly namespaces: Namespaces;
  readonly findRule: FindRule;
  readonly count: Count;
}

const LONGEST_COUNTED_NAME = 60;
const ITEM = /^[*#;: ]\s*\S/;
/** A line that is all in bold stands for a heading or a caption. */
const BOLD_LINE = /^'''(?:[^']|'(?!')){1,200}'''[\s:]*$/;
const BEHAVIOUR_SWITCH = /__[\p{Lu}\p{Lo}][\p{Lu}\p{Lo}\p{M}]{1,40}(?:_[\p{Lu}\p{Lo}\p{M}]{1,40}){0,4}__/gu;
/** The arguments of a flag such as "citation needed", whatever its name: only when and why it was placed. */
const FLAG_ARGUMENTS = /^(?:\s*(?:date|time|reason)\s*=[^|]*(?:\||$)){1,3}$/;
const MARK_AND_STOP = new RegExp(`${MARK.source}(\\.(?!\\.))?`, 'g');
const FIRST_MARK = new RegExp(`^${MARK.source}`, 'gm');
/** A name ends at the first pipe. That of a parser function such as `formatnum:` ends with its colon. */
const CALL_HEAD = /^(?:\s*(?:subst|safesubst|modèle|template)\s*:)?(\s*#tag:\s*ref\b|[^|:]*:?)\|?/i;
/** The templates that stand for a table's own markup. */
const TABLE_MARKUP = new Map(Object.entries({ '(!': '{|', '!': '|', '!-': '|-', '!)': '|}' }));
/** The line breaks around a formula that is displayed in mid-sentence. */
const AROUND_FORMULA =
  /(?<=[\p{L}:,] ?)\n{1,3}:* ?(?=<(?:math|chem)[ >])|(?<=<\/(?:math|chem)>,? ?)\n{1,3}(?=\p{Ll})/gu;
/** A displayed formula often ends its sentence with no stop. */
const AFTER_FORMULA = /(?<=<\/(?:math|chem)> ?)\n(?=\p{Lu})/gu;

/**
 * An element that cannot be written out becomes a template of its name, which is unknown, and so leaves a hole.
 * The stop that ends its sentence may be inside it.
 */
function writtenBy(name: string, plain: (content: string) => string | undefined): (content: string) => string {
  return (content) => {
    const text = plain(content);
    return text === undefined ? `{{<${name}>}}${/[^\\]\.\s?$/.test(content.slice(-3)) ? '.' : ''}` : shield(text);
  };
}

const code = (content: string, tag: string): string => (/\sinline\b/.test(tag) ? shield(content) : BOX);

const content = (inside: string): string => replaceTags(inside, ELEMENTS, SPACE);

const ELEMENTS: ElementRules = new Map([
  ...COMMON_ELEMENTS,
  ...LATER_BOXES.map((name) => [name, (): string => BOX] as const),
  ...LATER_WRAPPERS.map((name) => [name, content] as const),
])
  .set('math', writtenBy('math', plainFormula))
  .set('chem', writtenBy('chem', plainChemistry))
  .set('ce', writtenBy('chem', plainChemistry))
  .set('hiero', () => HOLE)
  .set('maplink', () => HOLE)
  .set('phonos', () => HOLE)
  .set('score', () => BOX)
  .set('pre', () => BOX)
  .set('syntaxhighlight', code)
  .set('source', code)
  .set('rt', () => '')
  .set('rp', () => '')
  .set('sup', (inside) => superscript(content(inside)));

/** Most lines have nothing to tidy, and one search is quicker than the replacements. */
const UNTIDY = /[\t\r\n]|（）|[ (,;][ ,;.)](?<! ;|[,;] )/;

/** Closes up the spaces and punctuation around what was removed. */
function tidy(line: string): string {
  if (!UNTIDY.test(line)) return line.trim();
  return line
    .replace(/[\t ]{2,}|[\t\r\n]/g, ' ')
    .replace(/\([ ,;]{1,8}/g, '(')
    .replace(/[ ,;]{1,3}\)/g, ')')
    .replace(/ (?:\(\)|(?=,|\.(?![.\w])))/g, '')
    .replace(/,(?=[,.])|（）/g, '')
    .trim();
}

class Page {
  readonly #calls: string[];
  readonly #marked: string;
  readonly #labelOf: LinkRule;
  #isInProse = false;

  constructor(
    wikitext: string,
    private readonly settings: RenderSettings,
  ) {
    const joined = /<(?:math|chem)/.test(wikitext)
      ? wikitext.replace(AROUND_FORMULA, ' ').replace(AFTER_FORMULA, '\n\n')
      : wikitext;
    const { marked, calls } = setTemplatesAside(replaceTags(joined, ELEMENTS, SPACE));
    this.#marked = marked.replace(FIRST_MARK, (mark, index) => TABLE_MARKUP.get(calls[index]) ?? mark);
    this.#calls = calls;
    this.#labelOf = linkLabels(marked, settings.namespaces);
  }

  text(): string {
    const { count } = this.settings;
    const text = this.#paragraphs()
      .map((paragraph) => (GAP.test(paragraph) ? tidy(withoutHoles(paragraph, count)) : paragraph))
      .filter(hasWords)
      .join('\n');
    count('characters of prose', 'kept', text.length);
    return text;
  }

  #paragraphs(): string[] {
    const paragraphs = new Paragraphs();
    const text = withoutTables(this.#withLabels(this.#marked).replace(BEHAVIOUR_SWITCH, ''));
    for (const source of text.split('\n')) {
      if (HEADING.test(source) || BOLD_LINE.test(source)) paragraphs.endSection();
      else if (ITEM.test(source)) paragraphs.skipItem();
      else paragraphs.add(source === '' || NOT_A_PARAGRAPH.test(source) ? '' : this.#line(source));
    }
    return paragraphs.finish();
  }

  #line(source: string): string {
    this.#isInProse = source.includes('\uFDD0') && hasWords(decodeHTMLStrict(source.replace(MARK, '')));
    return tidy(decodeHTMLStrict(this.#toProse(source)));
  }

  #withLabels(wikitext: string): string {
    return withOneVariant(replaceExternalLinks(replaceInternalLinks(wikitext, this.#labelOf), BOX));
  }

  #toProse(line: string): string {
    return withoutEmphasis(line).replace(MARK_AND_STOP, (_, index, stop = '') => {
      const prose = this.#expand(this.#calls[Number(index)]);
      // An abbreviation's full stop also ends the sentence.
      return prose.endsWith('.') ? prose : prose + stop;
    });
  }

  #expand(call: string): string {
    const { findRule, count } = this.settings;
    const head = CALL_HEAD.exec(call) as RegExpExecArray;
    const name = templateName(head[1].replace(MARK, ''));
    const written = call.slice(head[0].length);
    const rule = findRule(name) ?? (FLAG_ARGUMENTS.test(written) ? '' : undefined);
    const kind = rule === undefined ? 'unknown' : rule === '' || rule === HOLE ? 'silent' : 'rendered';
    if (this.#isInProse) count('templates in prose', kind);
    if (rule === undefined) {
      const group = this.#isInProse ? 'unknown templates' : 'unknown templates outside prose';
      count(group, name.slice(0, LONGEST_COUNTED_NAME).toLowerCase());
      return call.includes('\n') || written.split('|').some((part) => MEDIA_FILE.test(part)) ? BOX : HOLE;
    }
    if (kind === 'silent') return rule as string;
    const parts = this.#withLabels(written).split('|');
    return applyRule(rule, new Arguments(parts, (part) => this.#toProse(part.replace(/\n[*#:;]*/g, ' '))));
  }
}

export function renderTemplates(wikitext: string, settings: RenderSettings): string {
  return new Page(wikitext, settings).text();
}
