import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cleanText } from '../../../lib/text/clean/clean.js';
import { declarations } from '../../support/declarations.js';

function clean(text: string, repairs: string[] = []) {
  return cleanText(Buffer.from(text), (repair) => repairs.push(repair));
}

/** As a stream, since Node's shortcut for one whole buffer takes Windows-1252 for Latin-1. */
function misread(text: string, charset = 'windows-1252') {
  return new TextDecoder(charset).decode(Buffer.from(text), { stream: true });
}

test('text that was misread in any of the code pages is restored', () => {
  const lines = [
    'Un cœur « déjà » pris, l’été',
    'Все люди равны',
    '人人生而自由',
    'Zażółć gęślą',
    'Όλοι οι άνθρωποι',
    'Grüße 😀',
  ];
  for (const line of lines) {
    for (const charset of ['windows-1252', 'windows-1251', 'windows-1250', 'iso-8859-2', 'macintosh'])
      assert.is(clean(misread(line, charset)), line, charset);
    assert.is(clean(Buffer.from(line).toString('latin1')), line);
    assert.is(clean(misread(misread(misread(line)))), line);
  }
});

test('only the damage in a line changes, and each kind of repair is counted', () => {
  const cases: [string, string, string[]][] = [
    ['un cafÃ© – «CAFÉ», IRMÃ»', 'un café – «CAFÉ», IRMÃ»', ['mojibake']],
    ['Ã© –', 'é –', ['mojibake']],
    ['sain\r\nvoilÃ  dÃ©jÃ la fin\r\nsûr', 'sain\r\nvoilà déjà la fin\r\nsûr', ['mojibake']],
    ['â€œouiâ€\ufffd', '“oui\ufffd', ['mojibake']],
    ['caf├⌐', 'café', ['mojibake']],
    ['l\x92été\x85 ', 'l’été… ', ['windows-punctuation']],
    ['un café\x85 ', 'un café… ', ['windows-punctuation']],
    ['\x1b[1;31mrouge\x1b[0m\0\t\ufeff!', 'rouge\t!', ['terminal-escapes', 'control-characters']],
    ['a\vb \vc\v', 'a b c', ['control-characters']],
    ['\x1b]8;;http://x\x1b\\lien\x1b]8;;\x07 \x1b[4:3mici\x1b(B', 'lien ici', ['terminal-escapes']],
    ['un cafÃ©, Ø½', 'un café, Ø½', ['mojibake']],
    [misread('حرف ر'), 'حرف ر', ['mojibake']],
    ['ï»¿Titre', 'Titre', ['mojibake', 'control-characters']],
  ];
  for (const [damaged, expected, expectedRepairs] of cases) {
    const repairs: string[] = [];
    assert.equal([clean(damaged, repairs), repairs], [expected, expectedRepairs]);
  }
});

test('sound text is left alone, even where it spells valid UTF-8', () => {
  const lines = [
    ...['IRMÃ»', '«CAFÉ»', 'AMANHÃ…', 'A IRMÃ E O PAI', 'CAFÉ®', 'un café\u00a0»', 'Fuß“', 'Ні', 'дії', 'Úžas', 'PÅ”'],
    ...[
      'l’été',
      '“École',
      'mot—à',
      'comme « Ã© » à tort',
      '2×½',
      'Maß² 5 Å² Ø½ ×½',
      'tube Ø¾, Ø±0,1',
      '√π',
      '├─┐',
      'ﬁn &amp; Ａ\f\r',
      'می\u200cخواهم\u200f',
      '👩\u200d💻',
      'e\u0301',
    ],
    ...declarations().flatMap(({ paragraphs }) => paragraphs),
  ];
  // A few translations have control characters of their own.
  const changed = lines.filter((line) => !/[\p{Cc}\ufeff](?<![\f\r])/u.test(line) && clean(line) !== undefined);
  assert.equal(changed, []);
});

test('any text comes out well formed, with its lines and without control characters', () => {
  const unit = fc.constantFrom(...'ÃÂâð€™©Ÿíÿ¿½ °aZ\n\0\x1b\x85\x9d\u00a0\ufffdР√😀');
  const property = fc.property(fc.string({ unit }), (text) => {
    const cleaned = clean(text) ?? text;
    assert.ok(cleaned.isWellFormed());
    assert.is(cleaned.split('\n').length, text.split('\n').length);
    assert.not.match(cleaned.replaceAll('\n', ''), /\p{Cc}/u);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test.run();
