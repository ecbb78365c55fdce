import { APOSTROPHES, CURRENCY, DIGITS, LOWER, oneOf, type Splitting, UPPER } from './splitting.js';
import {
  HANGUL,
  UNSPACED,
  withChineseApart,
  withJapaneseApart,
  withParticlesApart,
  withWordsApart,
} from './unspaced.js';

/** How each language is cut into tokens. These follow spaCy's rules for it, with few of their exceptions. */

const LETTER = oneOf('\\p{L}');
const UNCASED = oneOf('\\p{Lo}');
const COMBINING = oneOf('\\p{M}');
const SYMBOL = oneOf('\\p{So}');
const QUOTES = `'"”“\`‘´’‚,„»«「」『』（）〔〕【】《》〈〉`;
const MARKS = `${QUOTES}…:;!?¿؟¡()[]{}<>_#*&。？！，、；：～·।،۔؛`;
const ALPHABET = [...'abcdefghijklmnopqrstuvwxyz'];

/** Each of the beginnings with each of the endings. */
function joined(beginnings: readonly string[], endings: readonly string[]): string {
  return beginnings.flatMap((beginning) => endings.map((ending) => beginning + ending)).join(' ');
}

function abbreviations(words: string): string {
  return joined(words.split(' '), ['.']);
}

const COMMON: Splitting = {
  ignoresCase: false,
  respace: withWordsApart,
  LETTER: [LETTER],
  PREFIX: [MARKS, '§%=—–', CURRENCY, SYMBOL],
  ELIDED: [],
  SUFFIX: [MARKS],
  BEFORE_LAST_STOP: [DIGITS, LOWER, UNCASED, '%²+()|?:-', QUOTES],
  BEFORE_INNER_STOP: [LOWER, UNCASED, QUOTES],
  AFTER_INNER_STOP: [UPPER, UNCASED, QUOTES],
  INFIX: ['…', SYMBOL],
  BETWEEN_LETTERS: ['-,–—~:<>=/'],
  BETWEEN_DIGITS: ['-+*^'],
  AFTER_DIGIT: [':<>=/'],
  BEFORE_DIGIT: [],
  ENDS_ELISION: [],
  UNSPACED: [],
  WHOLE: `${joined(ALPHABET, ['.'])} ${joined([':', ';', ':-', ';-'], [...'()DP'])} (: ): '' C++`,
  FIRST_PART: '',
  NOT_WHOLE: '',
  LINK: '',
  UNIT: [
    joined(['', ...'kcdmµn'], ['m', 'm²', 'm³']),
    joined([...'kKmMgGtT'], [...'bB']),
    'g kg mg µg ha in ft lb oz t km/h m/s mph K M G T % +',
  ].join(' '),
  CLITIC: '',
  POSSESSIVE: '',
};

const FRENCH: Splitting = {
  ...COMMON,
  ignoresCase: true,
  ELIDED: ['dlnDLN'],
  ENDS_ELISION: [APOSTROPHES],
  WHOLE: [
    COMMON.WHOLE,
    "aujourd'hui aujourd’hui peut-être rendez-vous au-dela au-delà au-dessus ci-dessous",
    'celui-ci celle-ci celles-ci lui-même elle-même n° d°',
    abbreviations('etc cf av apr janv févr avr juill sept oct nov déc pp mm mr mme dr st'),
  ].join(' '),
  FIRST_PART: [
    'anglo anti après apres arrière auto avant bas basse beau belle bien bio co contre cyber demi dix e entre est ex',
    'extra extrême franco garde grand grande hors hyper inter intra jean louis marie micro mi mini mont moyen multi',
    'néo non nord notre ouest outre pierre porte post pré pro pseudo quasi quatre radio ré sans semi socio soixante',
    'sous sud super sur tiers tout toute trente trois ultra val vice vingt états etats',
    joined(['haut', 'petit', 'saint'], ['', 'e', 's', 'es']),
  ].join(' '),
  NOT_WHOLE: 'est-ce est-il',
  LINK: 'en de du des la le les sur sous et à au aux',
  CLITIC: '-ce -elle -en -il -ils -je -là -moi -nous -on -t -vous',
};

const WITH_POSSESSIVES: Splitting = {
  ...COMMON,
  SUFFIX: [MARKS, '—–', SYMBOL],
  BEFORE_LAST_STOP: [...COMMON.BEFORE_LAST_STOP, MARKS],
  POSSESSIVE: "'s 'S",
};

const ENGLISH: Splitting = {
  ...WITH_POSSESSIVES,
  AFTER_DIGIT: [...COMMON.AFTER_DIGIT, '-'],
  WHOLE: [
    COMMON.WHOLE,
    joined([...APOSTROPHES], ['s', 'm', 'd', 'll', 're', 've']),
    "n't n’t",
    abbreviations('e.g i.e vs Mr Mrs Ms Dr St Inc'),
  ].join(' '),
  CLITIC: "n't 'm 'll 're 've",
};

/** In the scripts of India and others, a word often ends in a vowel sign, which is a combining mark. */
const GENERAL: Splitting = {
  ...WITH_POSSESSIVES,
  LETTER: [LETTER, COMBINING],
  BEFORE_LAST_STOP: [...WITH_POSSESSIVES.BEFORE_LAST_STOP, COMBINING],
  UNSPACED: [UNSPACED],
};

/** The stop of an ordinal number stays with it. */
const GERMAN: Splitting = {
  ...GENERAL,
  SUFFIX: [MARKS, '/', SYMBOL],
  BEFORE_LAST_STOP: GENERAL.BEFORE_LAST_STOP.filter((some) => some !== DIGITS),
  BEFORE_INNER_STOP: [LOWER, UNCASED],
  AFTER_INNER_STOP: [UPPER, UNCASED],
  BETWEEN_LETTERS: [',!?:<>=/()[]', QUOTES.replace("'", '')],
  BETWEEN_DIGITS: ['-/'],
  AFTER_DIGIT: ['/'],
  BEFORE_DIGIT: ['/'],
  WHOLE: `${COMMON.WHOLE} ${abbreviations(
    'z.B d.h u.a u.U z.T v.a i.d.R e.V usw bzw ca etc evtl ggf inkl vgl sog bspw Abb Abs Bd Co Dr Hr Jh Mio Mrd Nr ' +
      'Prof St Str Tel Jan Feb Apr Aug Sept Okt Nov Dez',
  )}`,
  POSSESSIVE: '',
};

const SPANISH: Splitting = {
  ...GENERAL,
  BETWEEN_LETTERS: [',:<>=/'],
  BETWEEN_DIGITS: ['+*^'],
  UNIT: COMMON.UNIT.replace(' %', ''),
  WHOLE: `${COMMON.WHOLE} ${abbreviations('EE.UU Sr Sra Srta Dr Dra Ud Uds Av Prof etc aprox pág núm p.ej')}`,
  POSSESSIVE: '',
};

const RUSSIAN: Splitting = {
  ...GENERAL,
  WHOLE: `${COMMON.WHOLE} ${abbreviations('г гг вв д др им млн млрд руб см стр тыс ул т.д т.е т.к т.н т.п т.ч')}`,
};

/** spaCy leaves a final stop on its word, and the thresholds were tuned so. */
const ARABIC: Splitting = { ...GENERAL, SUFFIX: [MARKS], BEFORE_LAST_STOP: [], POSSESSIVE: '' };

/** Their stop words include elided articles, such as `l'`. */
const ELIDING: Splitting = { ...GENERAL, ENDS_ELISION: [APOSTROPHES] };

const BY_LANGUAGE: Readonly<Record<string, Splitting>> = Object.fromEntries(
  (
    [
      ['fr fra frp fur lld nrf nrm pcd roh wln', FRENCH],
      ['en eng frr fry sco stq', ENGLISH],
      ['deu bar gsw hrx swg', GERMAN],
      ['spa', SPANISH],
      ['por', { ...GENERAL, BETWEEN_LETTERS: [',–—:<>=/'], BETWEEN_DIGITS: ['+*^'] }],
      ['ita nap scn cat lij ltz', ELIDING],
      ['rus', RUSSIAN],
      ['arb acm aeb apc arq ars ary arz ayp shu', ARABIC],
      ['cmn hak lzh nan wuu yue', { ...GENERAL, UNIT: '', respace: withChineseApart }],
      ['jpn', { ...GENERAL, respace: withJapaneseApart }],
      ['kor', { ...GENERAL, UNSPACED: [HANGUL], respace: withParticlesApart }],
    ] as const
  ).flatMap(([codes, splitting]) => codes.split(' ').map((code) => [code, splitting])),
);

/** For `fr`, `en` or one of FineWeb-2's names. Any other language gets the general rules. */
export function splittingOf(language = ''): Splitting {
  const [code] = language.split('_');
  return Object.hasOwn(BY_LANGUAGE, code) ? BY_LANGUAGE[code] : GENERAL;
}
