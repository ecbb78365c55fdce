/** The French and English tokens of `quality-filter`, found by regular expressions. It shares no code with the kernel. */

const QUOTES = `'"”“\`‘´’‚,„»«「」『』（）〔〕【】《》〈〉`;
const MARKS = `${QUOTES}…:;!?¿؟¡()\\[\\]{}<>_#*&。？！，、；：～·।،۔؛`;
const UNIT = '[kcdmµn]?m[²³]?|[kmµ]?g|ha|in|ft|lb|oz|t|km/h|m/s|mph|[kKmMgGtT][bB]|[KMGT%+]|\\p{Sc}';

const PREFIX = `\\.{2,}|[${MARKS}§%=—–\\p{Sc}\\p{So}]|\\+(?!\\d)`;
const SUFFIX = `\\.{2,}|[${MARKS}]|(?<=\\d)(?:${UNIT})|(?<=[\\d\\p{Ll}\\p{Lo}%²+()|?:${QUOTES}-]|\\p{Lu}{2})\\.`;
const INFIX = [
  '\\.{2,}|[…\\p{So}]',
  '(?<=\\d)[-+*^](?=[\\d-])',
  `(?<=[\\p{Ll}\\p{Lo}${QUOTES}])\\.(?=[\\p{Lu}\\p{Lo}${QUOTES}])`,
  '(?<=\\p{L})(?:-{1,3}|[,–—~])(?=\\p{L})',
  '(?<=[\\p{L}\\d])[:<>=/](?=\\p{L})',
].join('|');
const COMMON_WHOLE = "[a-z]\\.|[:;]-?[()DP]|\\(:|\\):|''|C\\+\\+";
const ADDRESS =
  /^(?:[a-z]{2,10}:\/\/)?(?:[^\s@/]{1,64}@)?(?:[\p{L}\d][\p{L}\d_-]{0,63}\.){1,8}\p{Ll}{2,24}(?::\d+)?(?:[/?#]|$)/u;

/** French words that stay attached to what follows their hyphen. */
const FIRST_PARTS =
  'anglo|anti|apr[èe]s|arrière|auto|avant|bas|basse|beau|belle|bien|bio|co|contre|cyber|demi|dix|e|entre|est|ex|' +
  'extra|extrême|franco|garde|grande?|haute?s?|hors|hyper|inter|intra|jean|louis|marie|micro|mi|mini|mont|moyen|' +
  'multi|néo|non|nord|notre|ouest|outre|petite?s?|pierre|porte|post|pré|pro|pseudo|quasi|quatre|radio|ré|sainte?s?|' +
  'sans|semi|socio|soixante|sous|sud|super|sur|tiers|toute?|trente|trois|ultra|val|vice|vingt|[ée]tats';
const FRENCH_WHOLE = [
  COMMON_WHOLE,
  `(?!est-(?:ce|il)$)(?:${FIRST_PARTS})-\\p{L}[\\p{L}'’-]*`,
  "\\p{L}+-(?:en|de|du|des|la|le|les|sur|sous|et|à|aux?|d['’]\\p{L}+)-[\\p{L}-]+",
  "aujourd['’]hui|peut-être|rendez-vous|au-del[àa]|au-dessus|ci-dessous|cel(?:ui|les?)-ci|(?:lui|elle)-même",
  '[nd]°|(?:etc|cf|av|apr|janv|févr|avr|juill|sept|oct|nov|déc|pp|mm|mr|mme|dr|st)\\.',
].join('|');

const FRENCH = {
  whole: new RegExp(`^(?:${FRENCH_WHOLE})$`, 'iu'),
  prefix: new RegExp(`^(?:${PREFIX}|[dlnDLN]['’](?=\\p{L}))`, 'u'),
  suffix: new RegExp(`(?:${SUFFIX}|(?<=\\p{L})-(?:ce|elle|en|ils?|je|là|moi|nous|on|t|vous))$`, 'u'),
  infix: new RegExp(`(${INFIX}|(?<=\\p{L}['’])(?=\\p{L}))`, 'u'),
};

const ENGLISH = {
  whole: new RegExp(`^(?:${COMMON_WHOLE}|['’](?:s|m|d|ll|re|ve)|n['’]t|(?:e\\.g|i\\.e|vs|Mrs?|Ms|Dr|St|Inc)\\.)$`, 'u'),
  prefix: new RegExp(`^(?:${PREFIX})`, 'u'),
  suffix: new RegExp(
    `(?:${SUFFIX}|(?<=[${MARKS}])\\.|[—–\\p{So}]|['’][sS]|(?<=\\p{L})(?:n['’]t|['’](?:m|ll|re|ve)))$`,
    'u',
  ),
  infix: new RegExp(`(${INFIX}|(?<=\\d)-(?=\\p{L}))`, 'u'),
};

/** A suffix and an exception are sought only this far, so that a very long stretch takes linear time. */
const REACH = 64;

function splitStretch(stretch: string, { whole, prefix, suffix, infix }: typeof FRENCH) {
  if (stretch === '') return [];
  if (!/\P{L}/u.test(stretch)) return [stretch];
  const isWhole = (text: string): boolean => text.length <= REACH && whole.test(text);
  const before: string[] = [];
  const after: string[] = [];
  let rest = stretch;
  while (rest !== '' && !isWhole(rest)) {
    const opening = prefix.exec(rest)?.[0];
    if (opening) before.push(opening);
    rest = rest.slice(opening?.length);
    const closing = isWhole(rest) ? undefined : suffix.exec(rest.slice(-REACH))?.[0];
    if (closing) after.push(closing);
    rest = rest.slice(0, rest.length - (closing?.length ?? 0));
    if (!opening && !closing) break;
  }
  const middle = isWhole(rest) || ADDRESS.test(rest) ? [rest] : rest.split(infix);
  return before.concat(middle, after.reverse()).filter((token) => token !== '');
}

export function splitByPatterns(text: string, language: 'fr' | 'en') {
  return text.split(/\p{White_Space}/u).flatMap((part) => splitStretch(part, language === 'fr' ? FRENCH : ENGLISH));
}
