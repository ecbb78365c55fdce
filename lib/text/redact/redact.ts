import { withAsciiForms } from './ascii-forms.js';
import { findEmails } from './emails.js';
import { findIbans } from './ibans.js';
import { findIpAddresses } from './ip-addresses.js';
import { findPhones } from './phones.js';

/**
 * Replaces personal data by a fixed value for each kind. FineWeb-2 takes turns among several values, which makes a
 * document's text depend on the documents before it.
 */

const FINDERS = { email: findEmails, ip: findIpAddresses, phone: findPhones, iban: findIbans };

export type PersonalKind = keyof typeof FINDERS;

/** The redacted text, or nothing if it holds none of these kinds. Of two overlapping finds, the earlier one stands. */
export function redactText(
  text: string,
  kinds: readonly PersonalKind[],
  count: (kind: PersonalKind) => void,
): string | undefined {
  const searched = withAsciiForms(text);
  const spans = kinds.flatMap((kind) => Array.from(FINDERS[kind](searched), (span) => ({ ...span, kind })));
  spans.sort((left, right) => left.start - right.start || right.end - left.end);
  const parts: string[] = [];
  let copied = 0;
  for (const { start, end, replacement, kind } of spans) {
    if (start < copied || text.slice(start, end) === replacement) continue;
    count(kind);
    parts.push(text.slice(copied, start), replacement);
    copied = end;
  }
  return parts.length > 0 ? parts.join('') + text.slice(copied) : undefined;
}
