import { extract } from '../../../../lib/text/html/extract.js';
import type { Favor } from '../../../../lib/text/html/favors.js';

export const PARAGRAPHS = [
  'The cheeses rest on spruce boards for several months, and are turned and rubbed with brine twice in every week.',
  'A cellar that is too dry cracks the rind, while one that is too damp lets the wrong moulds settle on the boards.',
  'At the end of the winter the affineur taps each wheel with a small hammer, and listens for the hollows within it.',
];

export const paragraphs = (texts = PARAGRAPHS) => texts.map((text) => `<p>${text}</p>`).join('\n');

const MENU = ['Home', 'Shop', 'About', 'Contact'].map((name) => `<li><a href="/${name}">${name}</a></li>`).join('');

/** A whole page around its main content. */
export function site(content: string, head = '') {
  return `<!DOCTYPE html><html><head>${head}<style>p { color: red }</style><script>let a = '<p>script</p>';</script></head>
    <body><div class="cookie-notice"><p>We use cookies to give you the best experience, and to count our visitors.</p></div>
    <ul>${MENU}</ul><div>${content}</div>
    <footer><p>All rights reserved. No part of this site may be copied without the leave of its owners.</p></footer>`;
}

export const read = (html: string, favor?: Favor) => extract(Buffer.from(html), favor);

/** The main text, or the reason for which there is none. */
export function textOf(html: string, favor?: Favor) {
  const result = read(html, favor);
  return typeof result === 'string' ? result : result.text;
}
