import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Namespaces } from '../../../lib/formats/mediawiki/namespaces.js';
import { dropTemplates } from '../../../lib/text/wikitext/drop.js';
import { templatesOf } from '../../../lib/text/wikitext/languages.js';
import { renderTemplates } from '../../../lib/text/wikitext/render.js';

const settings = { namespaces: new Namespaces([]), findRule: templatesOf('fr'), count() {} };
const render = (wikitext: string) => renderTemplates(wikitext, settings);

function rendersAll(cases: Record<string, string>, language = 'fr') {
  const wiki = { ...settings, findRule: templatesOf(language) };
  for (const [wikitext, text] of Object.entries(cases)) assert.is(renderTemplates(wikitext, wiki), text, wikitext);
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
    'si 1 < 2 et <math>\\alpha \\le x_{i}</math>': 'si 1 < 2 et α ≤ x_i',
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
  assert.equal(groups, ['unknown templates outside prose', 'characters of prose']);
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

test('English has a table of its own', () => {
  rendersAll(
    {
      'Eva Holt ({{IPAc-en|h|oʊ|l|t}}; {{birth date|1931|7|09|df=y}}{{snd}}{{death date and age|1999|2|1|1931|7|9}})':
        'Eva Holt (/hoʊlt/; 9 July 1931 – February 1, 1999)',
      '{{As of|2015|6}}, {{formatnum:48200}} lived there, {{as of|1900|lc=y}} {{circa|300}}':
        'As of June 2015, 48,200 lived there, as of 1900 c. 300',
      '{{convert|1200|to|1500|km2|sqmi}}, {{cvt|5|ft|4|in|cm}}, {{convert|-3|C|0}}, {{convert|2|e6acre}}':
        '1,200 to 1,500 km², 5 ft 4 in, -3 °C, 2 million acres',
      'Ghent ({{lang-nl|Gent}}; {{langx|fr|Gand}}) said:{{quote|text=No.}}':
        'Ghent (Dutch: Gent; French: Gand) said: No.',
    },
    'en-GB',
  );
});

test('another language gets its own numbers, and no word of French or English', () => {
  const text =
    'Gent ({{lang-fr|Gand}}) hat {{formatnum:48200.5}} Räder. Es fiel {{circa|1300}}. Es war am {{date|1901-03-04}}.';
  rendersAll({ [text]: 'Gent (Gand) hat 48.200,5 Räder.' }, 'de');
  rendersAll({ [text]: 'Gent (Gand) hat 48200.5 Räder.' }, '');
});

test('a hole takes its aside or its whole sentence with it', () => {
  rendersAll({
    'Le lac gèle. Il a {{x}} îles. On y pêche.': 'Le lac gèle. On y pêche.',
    'Le lac ({{x}} ; nommé en 1820) gèle (à {{x}} (environ)).': 'Le lac (nommé en 1820) gèle.',
    'Il vit le Dr. Roux et J. Blanc à {{x}}. Il partit.': 'Il partit.',
    'Il dit : « Non. Prends {{x}}. Va. » Puis il partit.': 'Puis il partit.',
    '{{x}} est un lac. Il gèle. Il est à {{coord|1|2}}. Il a {{unité}} de fond.': 'Il gèle.',
    'Il gèle. Le maire écrit :\n{{x}}\nOn y pêche.': 'Il gèle.\nOn y pêche.',
    'Il gèle. Son signe est [[Fichier:a.svg|20px]]. Voir [http://a.fr]. Lire <hiero>A1</hiero>.': 'Il gèle.',
    'Elle vaut\n:<math>\\sqrt{x}</math>\n\noù x croît. Elle vaut aussi\n:<math>y</math>\nsi y croît.':
      'Elle vaut aussi y si y croît.',
    'On brûle <chem>CH4</chem> et <ce>O2</ce>. On a <chem>\\alpha-Fe</chem> pur.': 'On brûle CH4 et O2.',
    '湖很大（{{x}}）。面积为{{x}}。{{x}}是别名。水很清。': '湖很大。水很清。',
    'Озеро велико. В нём {{x}} островов. Вода чиста.': 'Озеро велико. Вода чиста.',
  });
});

test('an abbreviation leaves no fragment beside a hole, and a unit costs no sentence', () => {
  rendersAll(
    {
      'Es kamen viele, u.{{x}}A. Bauern und Händler. Sie blieben.': 'Sie blieben.',
      'Die röm.-kath. Kirche hat {{x}} Sitze. Sie blieb.': 'Sie blieb.',
      'It weighs {{x}} kg. Water makes up the rest.': 'Water makes up the rest.',
      'She met {{x}} in World War I. He died in 1950.': 'He died in 1950.',
      'It grew by 5%{{x}}.': 'It grew by 5%.',
      'Київ{{-}}місто. Воно велике.\n{{-}}': 'Воно велике.',
    },
    'und',
  );
  rendersAll({ 'It is 9 miles ({{convert|9|mi|km|disp=output only}}) long.': 'It is 9 miles long.' }, 'en');
});

test('German, Spanish and Russian keep the sentences that only their typography touches', () => {
  rendersAll(
    {
      'Die Mühle ({{enS|mill}}) liegt z.{{nnbsp}}T. auf {{Höhe|412|DE}}.':
        'Die Mühle (englisch mill) liegt z. T. auf 412 m.',
    },
    'de',
  );
  rendersAll({ 'Mide {{unidad|12500|m}} desde el 44{{esd}}a. C.': 'Mide 12.500 m desde el 44 a. C.' }, 'es');
  rendersAll({ 'Во{{ударение}}лга{{ -}}река.': 'Во\u0301лга — река.' }, 'ru');
});

test('an unknown note or box takes nothing with it', () => {
  rendersAll({
    'Il gèle.{{x}} Il fond,{{x}}{{y}} puis déborde{{x}}. {{x}}': 'Il gèle. Il fond, puis déborde.',
    '{{x\n|a=b}} Le lac gèle.\n{{x}}\n{{y}}Il fond.': 'Le lac gèle.\nIl fond.',
  });
});

test('pictures and categories go under any name, and links with a colon stay', () => {
  rendersAll({
    '[[Kuva:Järvi.JPG|pienoiskuva|Iso [[järvi]]]]Järvi on syvä.[[Luokka:Järvet|J]] [[Luokka: Vedet]]': 'Järvi on syvä.',
    'Göl [[Ulam:Göl]]derin.\n[[Ulam:Su]]{{x}}': 'Göl derin.',
    'Voir [[Alien: Covenant]], [[Re:Zero|ceci]], [[Aide:Lac]] et [[:Kuva:a.png|cela]].\n[[Alien: Romulus]]':
      'Voir Alien: Covenant, ceci, Aide:Lac et cela.',
    'Il a vu [[CSI:Miami]]': 'Il a vu CSI:Miami',
  });
});

test('keeps one form of a text in several scripts, and the default of a parameter', () => {
  rendersAll({
    '-{H|zh-cn:甲;zh-tw:乙;}-用-{zh-tw:滑鼠; zh-cn:鼠标;}-和-{R|a:b}-与-{{{lang|en|USB}}}-。': '用鼠标和a:b与USB。',
    'Град -{sr-ec:Ниш;sr-el:Niš}- и -{Linux}-, a-{{nobr|b}}': 'Град Ниш и Linux, a-b',
    'Il a {{{n|{{nobr|{{{m|six}}}}}}}} tours{{{x|}}}. Il a {{{n}}} ponts.': 'Il a six tours.',
  });
});

test('whatever opens and closes its tables, a page gives all its prose and no cell', () => {
  const table = fc.tuple(
    fc.constantFrom('{| class="a"', '{{Début}}', '{{(!}}'),
    fc.array(
      fc.constantFrom('|-\n|a', '! b\nsuite', '|c\n\nsuite', '|d\n{{x}}\nsuite\n|e', '|f\n{|\n|g\n|}\nsuite\n|h'),
      { minLength: 1 },
    ),
    fc.constantFrom('|}', '{{Fin}}', '{{!)}}'),
  );
  const givesProse = (tables: [string, string[], string][]) => {
    const prose = tables.map((_, index) => `Texte ${index}.`);
    assert.is(render(tables.flatMap((parts, index) => [...parts.flat(), prose[index]]).join('\n')), prose.join('\n'));
  };
  fc.assert(fc.property(fc.array(table, { maxLength: 3 }), givesProse), { seed: 1, numRuns: 500 });
});

test('a template may have any number of arguments', () => {
  assert.is(render(`{{unité|1${'|m'.repeat(150_000)}}}`), `1${' m'.repeat(150_000)}`);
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
    '{{{a|',
    '-{a',
    '[[a:b]]',
    '({{a}}; ',
    '|-\n{{a}}\n',
  ]) {
    for (const clean of [render, dropTemplates]) assert.match(clean(`Début.\n${unit.repeat(30_000)}`), /^Début\./);
  }
});

test('no mixture of markup leaves a tag, a comment or a mark behind', () => {
  const pieces =
    "{{ }} [[ ]] | = '' ''' <ref> </ref> <b> <!-- --> {| |} |- { } -{ }- ( ) . \n : mot nobr date lang formatnum: \uFDD0 1";
  const wikitext = fc.array(fc.constantFrom(...pieces.split(' '), ' '), { size: 'medium' });
  const isClean = (parts: string[]) =>
    assert.not.match(render(parts.join('')), /<\/?\w|<!--|[\uFDD0-\uFDD3]|undefined/);
  fc.assert(fc.property(wikitext, isClean), { seed: 1, numRuns: 2000 });
});

test.run();
