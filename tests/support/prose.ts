import { Random } from '../../lib/algorithms/random.js';

const STEMS = 'march parl chant jou trouv aim écout regard dans travaill mont pass arriv cherch pens tourn'.split(' ');
const ENDINGS = 'e es ons ez ent ait aient erons é ée'.split(' ');
const SMALL_WORDS = "le la de et à un que dans l'on, ici.".split(' ');

/** Lines of French-looking words, some far commoner than others, made of stems and endings that a model can find. */
export function prose(lines: number, seed = 1) {
  const random = new Random(seed);
  const pick = (items: string[]) => items[Math.floor(random.float() ** 2 * items.length)];
  const word = () => (random.float() < 0.4 ? pick(SMALL_WORDS) : pick(STEMS) + pick(ENDINGS));
  return Array.from({ length: lines }, () => Array.from({ length: 1 + random.below(14) }, word).join(' '));
}

export function jsonLines(texts: string[]) {
  return texts.map((text, index) => `${JSON.stringify({ id: `doc-${index}`, text })}\n`).join('');
}
