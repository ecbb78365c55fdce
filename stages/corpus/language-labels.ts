import type { FileRef } from '../../engine/task/values.js';
import { UsageError } from '../../lib/messages/errors.js';
import { suggest } from '../../lib/messages/suggest.js';
import { labelFor, labelsFor, usualCode } from '../../lib/text/language/codes.js';

/** Finds the languages that `language-filter` keeps among its detector's labels. */

export function isAll(languages: readonly string[]): boolean {
  return languages.includes('all');
}

function adviceOn(language: string, labels: readonly string[], model?: FileRef): string {
  const same = labelsFor(language, labels);
  if (!model && usualCode(language) === 'ku')
    return 'Of Kurdish it knows Sorani, "ckb". Kurmanji needs a fastText `model`.';
  if (same.length > 0) return `Did you mean ${same.map((label) => `"${label}"`).join(' or ')}?`;
  return model ? suggest(language, labels) : `It knows ${labels.join(', ')}. For more, give a fastText \`model\`.`;
}

/** Their indices. */
export function findLabels(languages: readonly string[], labels: readonly string[], model?: FileRef): number[] {
  if (isAll(languages)) return [...labels.keys()];
  return languages.map((language) => {
    const label = labelFor(language, labels);
    if (label !== undefined) return labels.indexOf(label);
    const detector = model?.name ?? 'the built-in detector';
    throw new UsageError(`${detector} does not know the language "${language}". ${adviceOn(language, labels, model)}`);
  });
}
