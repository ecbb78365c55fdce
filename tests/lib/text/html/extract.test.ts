import { test } from 'uvu';
import * as assert from 'uvu/assert';
import type { Extracted } from '../../../../lib/text/html/extract.js';
import { PARAGRAPHS, paragraphs, read, site, textOf } from './pages.js';

const BODY = PARAGRAPHS.join('\n');
const REMARK = 'I made this at home last year, and I must say that mine came out quite differently from yours.';
const teasers = (count: number) =>
  Array.from(
    { length: count },
    (_, at) => `<div><h3><a href="/${at}">Story number ${at}</a></h3><p>This is what story ${at} is about.</p></div>`,
  ).join('');

test('menus, banners, footers, teasers, comments and their form go', () => {
  const page = site(`${paragraphs()}<div class="shareButtons">Tell your friends about this.</div>
    <h2>More stories</h2><div>${teasers(3)}</div><p hidden>${REMARK}</p>
    <div id="comments">${paragraphs([REMARK, `${REMARK} Twice.`, `${REMARK} Thrice.`, `${REMARK} Again.`])}</div>
    <form><p>Your address will not be published.</p><textarea>Write here</textarea><button>Send</button></form>`);
  assert.is(textOf(page), BODY);
});

test('headings, lists, tables and code stay readable, with or without their end tags', () => {
  const page = `${paragraphs()}<h2>Steps<a href="#steps">¶</a></h2>
    <ol start="3"><li>Salt<ul><li>by hand<li>in brine</ul><li>Wait</ol>
    <table><tr><th>Name<th>Milk<th>Days<tr><td>Brie<td><td class="time">28<tr><td><a href="/c">Comté</a><td>cow<td>120</table>
    <div class="code-toolbar"><pre>\nif (a &lt; b) {\r\n    <span class="comment">// ripe</span>\n\n}\n</pre></div>
    <p>One&nbsp;line<br>and   <b>an</b>other, caf&eacute; and cafe\u0301.`;
  const expected = [
    'Steps\n3. Salt\n  - by hand\n  - in brine\n4. Wait',
    'Name | Milk | Days\nBrie | | 28\nComté | cow | 120',
    'if (a < b) {\n    // ripe\n\n}',
    'One line\nand another, café and café.',
  ];
  assert.is(textOf(site(page)), [BODY, ...expected].join('\n'));
});

test('a misleading name on a wrapper, or on every box, loses nothing', () => {
  const aside = `<div class="sidebar"><p>${REMARK}</p></div>`;
  assert.is(textOf(`<form><div class="sidebar-layout"><div>${paragraphs()}</div>${aside}</div></form>`), BODY);
  assert.is(textOf(site(PARAGRAPHS.map((text) => `<div class="widget"><p>${text}</p></div>`).join(''))), BODY);
});

test('a thread keeps every post, although they are called comments', () => {
  const posts = PARAGRAPHS.map((text) => `<div class="comment"><p>${text}</p><div>Reply</div></div>`);
  assert.is(textOf(`<h1>Rinds</h1><div>${posts.join('')}</div>`), BODY);
});

test('a listing keeps its linked titles', () => {
  const text = textOf(site(`<h1>Stories</h1>${teasers(8)}`));
  assert.match(text, 'Story number 7\nThis is what story 7 is about.');
  assert.not.match(text, /Shop|cookies|rights/);
});

test('a Chinese text outweighs a notice that has more characters', () => {
  const chinese = [
    '奶酪在云杉木板上静置数月，每周翻动两次并用盐水擦拭表面。',
    '地窖太干燥会使外皮开裂，太潮湿则会滋生不需要的霉菌。',
  ];
  const notice = '<div>This site is best seen on a wide screen</div><div>Last changed some time ago</div>';
  assert.is(textOf(`<div>${paragraphs(chinese)}</div>${notice}`), chinese.join('\n'));
});

test('favor trades precision against recall', () => {
  const lead =
    'What happens to a cheese between the dairy and the shop decides most of its taste, as a visit to a cellar shows.';
  const figure = '<figure><figcaption>A wheel on its board.</figcaption></figure>';
  const page = site(`<h1>Cellars</h1><p>${lead}</p><div class="post-body">${figure}${paragraphs()}</div>`);
  assert.is(textOf(page, 'precision'), BODY);
  assert.is(textOf(page, 'balance'), `${lead}\n${BODY}`);
  assert.is(textOf(page, 'recall'), `Cellars\n${lead}\nA wheel on its board.\n${BODY}`);
});

test('the title is the headline, or else the declared title without the name of the site', () => {
  const titleOf = (head: string, top = '') => (read(site(top + paragraphs(), head)) as Extracted).title;
  assert.is(
    titleOf('<title>Dairy News: Rinds &amp; moulds</title>', '<h1>Dairy</h1><h1>Rinds & moulds</h1>'),
    'Rinds & moulds',
  );
  assert.is(titleOf('<title>\n Rinds and moulds | Dairy</title>'), 'Rinds and moulds');
  assert.is(titleOf('<meta property="og:title" content="Croûtes - et moisissures">'), 'Croûtes - et moisissures');
  assert.is(titleOf('', '<svg><title>An icon</title></svg>'), undefined);
});

test('the date is the declared one, or else one beside the headline, and is never guessed', () => {
  const dateOf = (line: string, head = '') =>
    (read(site(`<h1>Rinds</h1>${line}${paragraphs()}`, head)) as Extracted).published;
  const meta = '<meta property="article:published_time" content="2021-03-04T23:30:00-08:00">';
  const linked = '<script type="application/ld+json">{"datePublished": "2021-03-04",}</script>';
  for (const head of [meta, linked])
    assert.is(dateOf('<time datetime="2022-01-01">Updated</time>', head), '2021-03-04');
  const written = [
    '4 mars 2021',
    'March 4th, 2021',
    '4 марта 2021',
    '04.03.2021',
    '2021年3月4日',
    '<time datetime="2021-03-04">x</time>',
  ];
  for (const date of written) assert.is(dateOf(`<div>${date}</div>`), '2021-03-04', date);
  for (const date of ['03/04/2021', '2021-02-30', '0001-01-01', ''])
    assert.is(dateOf(`<div>${date}</div>`), undefined, date);
});

test('the headline is in the title and not in the text, wherever it stands', () => {
  for (const page of [`<h1>Rinds</h1>${paragraphs()}`, `<h1>Rinds</h1><div class="post-body">${paragraphs()}</div>`]) {
    assert.equal([read(site(page)).title, textOf(site(page))], ['Rinds', BODY]);
    assert.is(textOf(site(page), 'recall'), `Rinds\n${BODY}`);
  }
  assert.is(textOf(site(`<h1>Rinds</h1>${paragraphs()}`, '<title>Our dairy</title>')), `Rinds\n${BODY}`);
});

test('a product keeps its price and its folded answers', () => {
  const page = `<h1>Comté</h1><form><div>24,50 €</div><button>Buy</button></form>
    <div>${paragraphs()}<div>From $3 a slice</div><div class="faq"><div hidden>Yes, it travels well.</div></div></div>`;
  const head = '<meta property="og:type" content="product">';
  assert.is(textOf(site(page, head)), `24,50 €\n${BODY}\nFrom $3 a slice\nYes, it travels well.`);
});

test('a price that is struck out is not taken for the price, and a button is not joined to it', () => {
  const page = `<h1>Comté</h1><form><div><del>30 €</del></div><div>24 €<button>Buy</button></div></form><div>${paragraphs()}</div>`;
  assert.is(textOf(site(page, '<meta property="og:type" content="product">')), `24 € Buy\n${BODY}`);
});

test('the dates of entries stay, and the date of an article goes', () => {
  const head = '<meta property="article:published_time" content="2021-03-04">';
  const entries = PARAGRAPHS.map((text, at) => `<div class="date">${at + 1} May</div><p>${text}</p>`);
  const dated = PARAGRAPHS.map((text, at) => `${at + 1} May\n${text}`).join('\n');
  assert.is(textOf(site(entries.join(''), head)), dated);
  assert.is(textOf(site(entries[0] + paragraphs(PARAGRAPHS.slice(1)), head)), BODY);
  assert.is(textOf(site(entries[0] + paragraphs(PARAGRAPHS.slice(1)))), `1 May\n${BODY}`);
});

test('items that are only links stay if the text needs them, and pointers and notices of copyright go', () => {
  const links = '<ul><li><a href="/a">Brie</a><li><a href="/b">Comté</a><li><a href="/c">Cantal</a></ul>';
  const items = '- Brie\n- Comté\n- Cantal';
  const announced = 'These are the cheeses that the cellar holds this year:';
  assert.is(textOf(site(`${paragraphs()}<p>${announced}</p>${links}`)), `${BODY}\n${announced}\n${items}`);
  assert.is(textOf(site(`${paragraphs()}${links}<p>${REMARK}</p>`)), `${BODY}\n${items}\n${REMARK}`);
  const notices = '<p>À lire aussi : <a href="/d">Le lait</a></p><p>Copyright © 2021 The Dairy.</p><p>Related:</p>';
  assert.is(textOf(site(paragraphs() + notices + links)), BODY);
  const sentences = ['Copyright lasts for decades.', 'Read more slowly, says <a href="/e">Ana</a>.'];
  assert.match(textOf(site(paragraphs([...PARAGRAPHS, ...sentences]))), 'decades.\nRead more slowly');
});

test('a page with nothing to read gives its reason', () => {
  assert.is(textOf('<div id="app"></div><script>draw()</script>'), 'no-text');
  assert.is(textOf('<nav><a href="/">Home</a></nav><footer>All rights reserved.</footer>'), 'no-main-text');
});

test.run();
