import type { StageOutline } from '../api/status.js';
import { usualCode } from '../lib/text/language/codes.js';

/** The paper's figures are for French, so the page needs to know the language of what it sets them beside. */

/** The languages that the parameters of these stages name, and those of the stages above them. */
function languagesAbove(nodes: readonly StageOutline[]): string[] {
  const above = new Set(nodes);
  for (const { needs } of above) for (const need of needs) above.add(need);
  return [...above].flatMap(({ params }) => {
    const { language, wiki } = params as { language?: unknown; wiki?: unknown };
    const named = [language ?? (typeof wiki === 'string' ? wiki.replace(/wik\w+$/, '') : [])].flat();
    return named.flatMap((code) => (typeof code === 'string' && code !== 'all' ? usualCode(code) : []));
  });
}

export function mayBeFrench(nodes: readonly StageOutline[]): boolean {
  return languagesAbove(nodes).every((language) => language === 'fr');
}

export function isFrench(nodes: readonly StageOutline[]): boolean {
  return languagesAbove(nodes).length > 0 && mayBeFrench(nodes);
}
