import { LINK_BRACKETS, replacePairs } from './nesting.js';

const EXTERNAL_LINK = /\[(?:(?:https?:|ftps?:)?\/\/|mailto:)[^\s[\]]*(?:[^\S\n]([^[\]\n]*))?\]/gi;

/** What a reader sees of a link. The label is undefined if there is none. */
export type LinkRule = (target: string, label: string | undefined) => string;

export function replaceInternalLinks(text: string, rule: LinkRule): string {
  return replacePairs(text, LINK_BRACKETS, (inside) => {
    const pipe = inside.indexOf('|');
    return pipe < 0 ? rule(inside, undefined) : rule(inside.slice(0, pipe), inside.slice(pipe + 1) || undefined);
  });
}

/** A link with no label, which a reader sees as a number, becomes `bareLink`. No link spans two lines. */
export function replaceExternalLinks(text: string, bareLink: string): string {
  return text.includes('[') ? text.replace(EXTERNAL_LINK, (_, label = bareLink) => label) : text;
}

/** The text before a title's first colon, or nothing if it has no colon. */
export function prefixOf(title: string): string | undefined {
  const colon = title.indexOf(':');
  return colon < 0 ? undefined : title.slice(0, colon).trim();
}
