import { lazy } from '../../algorithms/collections.js';
import { oneOf } from './splitting.js';

/** Finds the words of scripts that put no spaces between them, with the dictionaries that come with Node. */

const SCRIPTS = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
/** The punctuation of Chinese and Japanese, and the forms of full and half width. */
const WIDE_FORMS = '\\u3001-\\u303f\\u3099-\\u309c\\u30fb\\u30fc\\uff01-\\uff9f';
/** It ends each Tibetan syllable. There is no dictionary of Tibetan, so syllables count as words. */
const TSHEG = '\u0f0b';
const TIBETAN_STOPS = /[\u0f0d-\u0f12]/g;

export const UNSPACED = oneOf(SCRIPTS + WIDE_FORMS + TSHEG);
export const HANGUL = /[가-힣]/;

/** Western quotation marks and dashes stand between such words with no space, so they belong to a run. */
const runs = lazy(() => new RegExp(`[${SCRIPTS}${WIDE_FORMS}][${SCRIPTS}${WIDE_FORMS}“”‘’—…·]{0,2000}`, 'gu'));
/** The segmenter's time for each word grows with the length of its text, so it gets a window at a time. */
const WINDOW = 256;
/** A word that starts this near a window's end may be cut short, and is left for the next window. */
const MARGIN = 32;

const segmenter = lazy(() => new Intl.Segmenter('en', { granularity: 'word' }));

function spaced(run: string): string {
  let words = ' ';
  for (let start = 0; start < run.length; ) {
    const window = run.slice(start, start + WINDOW);
    const limit = start + WINDOW < run.length ? WINDOW - MARGIN : WINDOW;
    for (const { segment, index } of segmenter().segment(window)) {
      if (index > 0 && index + segment.length > limit) break;
      words += `${segment} `;
      start += segment.length;
    }
  }
  return words;
}

export function withWordsApart(text: string): string {
  return text.replace(runs(), spaced).replaceAll(TSHEG, `${TSHEG} `).replace(TIBETAN_STOPS, ' $& ');
}

/**
 * The tools on which Chinese and Japanese were tuned cut Latin text at every mark, even in an address. That lowers the
 * share of tokens with a letter. The Chinese one leaves a decimal number and a percentage whole.
 */
const CHINESE_PIECE = /\d{1,20}(?:\.\d{1,20}%?|%)|([-.])\1{1,63}|[!-/:-@[-`{-~]/g;
const JAPANESE_PIECE = /(?<![a-zA-Z\d])\d{1,64}|([-.])\1{1,63}|[!-/:-@[-`{-~]/g;

export function withChineseApart(text: string): string {
  return withWordsApart(text).replace(CHINESE_PIECE, ' $& ');
}

export function withJapaneseApart(text: string): string {
  return withWordsApart(text).replace(JAPANESE_PIECE, ' $& ');
}

/** Korean has spaces, but its stop words are particles and endings, which are written on to the word before them. */
const PARTICLE = /(?<=[가-힣\w)])(?:에서|으로|[의이가은는을를에와과로도고다])(?![가-힣])/g;

export function withParticlesApart(text: string): string {
  return text.replace(PARTICLE, ' $&');
}
