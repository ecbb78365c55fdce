import { memoised } from '../../lib/algorithms/collections.js';
import { TextMeter } from '../../lib/text/quality/meter.js';
import { splittingOf } from '../../lib/text/quality/splittings.js';

const meters = new Map<string, TextMeter>();

/** The tokens that `quality-filter` finds. End to end, they are the text without its white space. */
export function tokensOf(text: string, language: string): string[] {
  const meter = memoised(meters, language, () => new TextMeter(splittingOf(language)));
  meter.countLines(Buffer.from(text));
  meter.countTokens();
  const characters = [...text.replace(/\p{White_Space}/gu, '')];
  let end = 0;
  return meter.tokenLengths().map((length) => {
    end += length;
    return characters.slice(end - length, end).join('');
  });
}
