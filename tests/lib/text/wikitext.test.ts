import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Namespaces } from '../../../lib/formats/mediawiki-namespaces.js';
import { dropTemplates } from '../../../lib/text/wikitext/drop.js';
import { FRENCH_TEMPLATES } from '../../../lib/text/wikitext/french/index.js';
import { renderTemplates } from '../../../lib/text/wikitext/render.js';
import { templateTable } from '../../../lib/text/wikitext/template-table.js';

const settings = { namespaces: new Namespaces([]), findRule: templateTable(FRENCH_TEMPLATES), count() {} };
const render = (wikitext: string) => renderTemplates(wikitext, settings);

function rendersAll(cases: Record<string, string>) {
  for (const [wikitext, text] of Object.entries(cases)) assert.is(render(wikitext), text, wikitext);
}

const SAMPLE =
  "L''''essai''' est né le {{date|21|mars|1977}} au {{s|XX}}, avec {{formatnum:6000}} habitants<ref>note</ref>, " +
  "dans ''Le Monde'' et [[Star Wars : Les Derniers Jedi|ce film]] ou [[chat]]s &amp; <math>x^2</math> un<br />deux.";

test('drop leaves the holes that WikiExtractor leaves, and render fills them', () => {
  assert.is(
    dropTemplates(SAMPLE),
    `L'essai est né le au , avec habitants, dans "Le Monde" et ou chats & formula_1 undeux.`,
  );
  assert.is(
    render(SAMPLE),
    "L'essai est né le 21 mars 1977 au XXe siècle, avec 6 000 habitants, dans Le Monde et ce film ou chats & x^2 un deux.",
  );
});

test('writes out dates, periods and numbers', () => {
  rendersAll({
    '{{Date|1|5|1890}}': '1er mai 1890',
    '{{date-|2004-06-03}}': '3 juin 2004',
    '{{date||mars|-44}}': 'mars 44 av. J.-C.',
    '{{Date de décès|2 mai 1936|11 mai 1866}}': '2 mai 1936',
    '{{heure|18|30}}': '18 h 30',
    '{{-s-|I|er}}': 'Ier siècle av. J.-C.',
    '{{s2-|XIX|e|20}}': 'XIXe et XXe siècles',
    'du {{sp-|XI|e|au|XIII|e}}': 'du XIe au XIIIe siècle',
    '{{XIXe siècle}}, {{1re|fois}}, {{François Ier}}, {{romain|1994}}': 'XIXe siècle, 1re fois, François Ier, MCMXCIV',
    '{{unité|12345.6|km|2}}': '12 345,6 km²',
    '{{unité|3|à=4|e=-6|m||s|-1}}': '3 à 4 × 10⁻⁶ m s⁻¹',
    '{{euro|1500}}': '1 500 €',
  });
});

test('writes out quotations, languages and nested templates', () => {
  rendersAll({
    "{{citation|Il a {{nombre|{{formatnum:2000}}|[[an|ans]]}}, ''dit''-on}}": '« Il a 2 000 ans, dit-on »',
    "''{{lang|en|''blue cheese''}}''": 'blue cheese',
    'Vienne ({{en langue|de|Wien}})': 'Vienne (en allemand : Wien)',
    '{{Lien|langue=en|trad=Curd|fr=Caillé (lait)}}': 'Caillé',
    '{{refnec|date=2020|1=[[E=mc2]] {{=}} vrai}}': 'E=mc2 = vrai',
    'Brie ({{inconnu|x}}), comté{{sfn|A}}{{,}}{{note|B}}{{etc.}}': 'Brie, comté, etc.',
  });
});

test('keeps what a reader sees of links, emphasis and tags', () => {
  rendersAll({
    '[[Fichier:a.jpg|vignette|Un [[brie]] [http://a.fr b]]]Texte[[category:X]][[en:Brie]]': 'Texte',
    '[[:Catégorie:Brie|les bries]], [[Paris : guide]], [[wikt:pâte]]': 'les bries, Paris : guide, pâte',
    'Voir [https://a.fr/?b=c le [[site]]][//a.fr].': 'Voir le site.',
    "l'''Iliade'' et '''''tout'''''": "l'Iliade et tout",
    'a<ref name="x" /> b<REF>{{c</REF><!-- }} --> <nowiki>[[d]] &amp;</nowiki>__NOTOC__': 'a b [[d]] &',
    'si 1 < 2 et <math>\\alpha \\le x_{i}</math><math>\\frac{1}{2}</math>': 'si 1 < 2 et α ≤ x_i',
  });
});

test('writes out a date or a quantity given in one piece', () => {
  rendersAll({
    '{{date|7 3 1952}}': '7 mars 1952',
    '{{unité|1200 à 4500 meules}}': '1 200 à 4 500 meules',
    '{{unité|12 vaches/km 2}}': '12 vaches/km²',
    '{{unité|1 m 25}}': '1 m 25',
  });
});

test('raises exponents and puts a bar over its letter', () => {
  rendersAll({
    '10<sup>6</sup> ou 2<sup>n</sup>, le 1<sup>er</sup><sup><ref>note</ref></sup>': '10⁶ ou 2ⁿ, le 1er',
    'Soit <math>\\bar x + \\overline{y}</math>': 'Soit x\u0304 + y\u0304',
  });
});

test('neither glues words nor doubles a full stop', () => {
  rendersAll({
    'Il faut{{retrait|du lait}}et dire :{{citation bloc|Merci}}.': 'Il faut du lait et dire : « Merci ».',
    'Il sèche.[[Fichier:a.jpg|vignette]]On le sale.': 'Il sèche. On le sale.',
    'Dès le {{-s|II}}. Puis au {{s|II}}. Ou {{nobr|vol.}}...':
      'Dès le IIe siècle av. J.-C. Puis au IIe siècle. Ou vol....',
    'Il vient de\nMeaux.\nOn le sale.': 'Il vient de Meaux.\nOn le sale.',
  });
});

test('keeps the prose of an example or beside an image, and drops a heading in bold', () => {
  rendersAll({
    '{{Exemple|nom=Brie|Le lait caille.}}': 'Le lait caille.',
    '[[Fichier:a.jpg|vignette]] Le lait caille.': 'Le lait caille.',
    "'''L'affinage''' :\n'''Brie''' ou '''comté'''": 'Brie ou comté',
  });
});

test('a template beside a line break or an image is not in prose', () => {
  const groups: string[] = [];
  renderTemplates('{{bandeau}}<br>[[Fichier:a.jpg]]', { ...settings, count: (group) => groups.push(group) });
  assert.equal(groups, ['unknown templates outside prose']);
});

test('keeps paragraphs only', () => {
  const page = [
    '{{Infobox|a=\n{|\n|b\n|}\n}}',
    'Un début,\net sa suite.',
    '== Titre ==\n* liste\n: retrait\n code',
    '{|\n|\n{|\n|c\n|}\ncellule\n|}\nAprès.',
    '{| jamais fermé\nperdu\n== Suite ==\nFin.',
  ].join('\n');
  assert.is(render(page), 'Un début, et sa suite.\nAprès.\nFin.');
  assert.is(dropTemplates(page), 'Un début,\net sa suite.\nAprès.\nFin.');
});

test('nesting is refused just past its limit', () => {
  const nested = (depth: number) => `${'{{nobr|'.repeat(depth)}a${'}}'.repeat(depth)}`;
  assert.is(render(nested(100)), 'a');
  for (const clean of [render, dropTemplates]) {
    assert.throws(() => clean(nested(101)), /templates are nested over 100 deep/);
    assert.throws(() => clean(`${'[['.repeat(101)}a${']]'.repeat(101)}`), /links are nested over 100 deep/);
  }
});

test('a flood of unclosed markup leaves the text before it', () => {
  for (const unit of [
    '{{a|',
    '[[a|',
    '<ref>',
    '<sup>',
    '<ref ',
    '<!--',
    '[http://a ',
    "'''a''",
    '{|\n',
    '}}',
    '( ',
    '=',
  ]) {
    for (const clean of [render, dropTemplates]) assert.match(clean(`Début.\n${unit.repeat(30_000)}`), /^Début\./);
  }
});

test('no mixture of markup leaves a tag, a comment or a mark behind', () => {
  const pieces = "{{ }} [[ ]] | = '' ''' <ref> </ref> <b> <!-- --> {| |} \n : mot nobr date lang formatnum: \uFDD0 1";
  const wikitext = fc.array(fc.constantFrom(...pieces.split(' '), ' '), { size: 'medium' });
  const isClean = (parts: string[]) => assert.not.match(render(parts.join('')), /<\/?\w|<!--|[\uFDD0\uFDD1]|undefined/);
  fc.assert(fc.property(wikitext, isClean), { seed: 1, numRuns: 2000 });
});

test.run();
