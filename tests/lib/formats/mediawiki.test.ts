import fc from 'fast-check';
import { SaxesParser } from 'saxes';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { DumpReader } from '../../../lib/formats/mediawiki/dump.js';
import { Damage } from '../../../lib/io/damage.js';
import { articlesOf } from '../../../lib/text/wikitext/articles.js';
import { dump, page, revision } from '../../support/dump.js';
import { failureOf, inChunks, readAll } from '../../support/reading.js';

function read(xml: string | Uint8Array, chunkBytes?: number) {
  const reader = new DumpReader();
  const settings = { templates: 'render', 'template-table': {} } as const;
  return readAll((tally) => articlesOf(reader.pages(inChunks(xml, chunkBytes)), reader.site, settings, tally));
}

const CLEAN = dump(page('Été ?', 'Un & deux 🧀.\n\nTrois.'), page('Brie', 'Quatre.'));

test('keeps the latest revision of articles, and counts every other page', async () => {
  const { documents, counted } = await read(
    dump(
      page('Brie : histoire', 'Ancien.', revision('Récent.', '2021-01-01T00:00:00Z')),
      page('Comté', 'Second.', revision('Premier.')),
      page('Autre', 'Texte.', '<ns>4</ns>'),
      ...['Patrom:A', 'Catégorie:A', 'User talk:A'].map((title) => page(title, 'Texte.')),
      page('Bri', 'Texte.', '<redirect title="Brie" />'),
      page('Bry', '#REDIRECTION [[Brie]]'),
      page('Liste', '* un'),
    ),
  );
  assert.equal(documents, [
    { id: '15', url: 'https://example.org/wiki/Brie_:_histoire', text: 'Récent.' },
    { id: '5', url: 'https://example.org/wiki/Comt%C3%A9', text: 'Second.' },
  ]);
  assert.equal(
    counted.filter((name) => name !== 'kept'),
    [...Array(4).fill('not-an-article'), 'redirect', 'redirect', 'no-prose'],
  );
});

test('drops the pages that are not wikitext', async () => {
  const inModel = (model: string) => page('A', 'Un lac.').replace('<text>', `<model>${model}</model><text>`);
  const { texts, counted } = await read(dump(inModel('css'), inModel('wikitext'), inModel('json')));
  assert.equal([texts, counted.filter((reason) => reason === 'not-wikitext').length], [['Un lac.'], 2]);
});

test("the dump's language picks the templates", async () => {
  const french = dump(page('A', '{{circa|1200}}'));
  const named = french.replace(' xml:lang="fr"', '').replace('<base>', '<dbname>enwiki</dbname><base>');
  const results = await Promise.all([french, french.replace('"fr"', '"en"'), named].map((xml) => read(xml)));
  assert.equal(
    results.flatMap(({ texts }) => texts),
    ['vers 1200', 'c. 1200', 'c. 1200'],
  );
});

test('a dump reads the same however it was saved and however it arrives', async () => {
  const clean = await read(CLEAN);
  assert.equal(clean.texts, ['Un & deux 🧀.\nTrois.', 'Quatre.']);
  const variants = [
    `\ufeff${CLEAN}`,
    CLEAN.replaceAll('\n', '\r\n'),
    `\n<?xml version="1.0" encoding="UTF-8"?>\n<!-- <page> -->${CLEAN}\n\n`,
    CLEAN.replace('Quatre.', '<![CDATA[Qua]]>tr&#101;.'),
  ];
  const readsClean = async (xml: string, chunkBytes: number) => assert.equal(await read(xml, chunkBytes), clean);
  await fc.assert(fc.asyncProperty(fc.constantFrom(...variants), fc.integer({ min: 1, max: 200 }), readsClean), {
    seed: 1,
    numRuns: 40,
  });
});

test("a page's text, and the line of a fault after it, are what an XML parser alone finds", async () => {
  const parts = ['a', 'é🧀', '\n', '\r\n', '>', '&amp;', 'lt;', '&lt;', '&gt;', '&quot;', '&#38;', '<!-- <text>b -->'];
  const text = fc.array(fc.constantFrom(...parts, '<![CDATA[<text>&amp;]]>')).map((chosen) => chosen.join(''));
  const isAsParsed = async (xml: string, chunkBytes: number) => {
    const parser = new SaxesParser();
    let expected = '';
    for (const event of ['text', 'cdata'] as const) parser.on(event, (more) => (expected += more));
    parser.write(`<text>${xml}</text>`);
    const file = `<mediawiki><page><revision><text>${xml}</text></revision></page></oops>`;
    const pages = new DumpReader().pages(inChunks(file, chunkBytes));
    assert.is((await pages.next()).value.text, expected);
    assert.match((await failureOf(pages.next())).message, `line ${parser.line},`);
  };
  await fc.assert(fc.asyncProperty(text, fc.integer({ min: 1, max: 99 }), isAsParsed), { seed: 1, numRuns: 300 });
});

test('a dump cut at any byte is never taken as whole', async () => {
  const bytes = Buffer.from(CLEAN.trimEnd());
  for (let length = 0; length < bytes.length; length++) {
    const failure = await failureOf(read(bytes.subarray(0, length)));
    assert.instance(failure, Damage);
    if (length > 30) assert.match(failure.message, `byte ${length}`);
  }
});

test('other files are refused with their cause', async () => {
  const causes: [string | Uint8Array, RegExp][] = [
    ['{"text": "a"}\n', /not a MediaWiki XML dump: it looks like JSON/],
    ['<html><body>404</body></html>', /begins with <html>/],
    [
      CLEAN.replace('Quatre.</text>', 'Quatre.</txet>'),
      /line \d+.*in page "Brie": malformed XML: unexpected close tag/,
    ],
    [Buffer.from(CLEAN, 'latin1'), /not valid UTF-8/],
    [dump('<a>'.repeat(100)), /nested over 50 deep/],
  ];
  for (const [file, cause] of causes) assert.match((await failureOf(read(file))).message, cause);
});

test('a page nested too deep is reported alone', async () => {
  const { texts, skipped } = await read(dump(page('Puits', '{{a|'.repeat(200) + '}}'.repeat(200)), page('B', 'Bon.')));
  assert.equal([texts, skipped], [['Bon.'], ['page "Puits": templates are nested over 100 deep']]);
});

test.run();
