const LOWER_CASE_BIT = 0x20;

/** Whether these bytes are the lower-case ASCII `word`, in any case. It spares making a string of them. */
export function spells(html: Buffer, start: number, end: number, word: string): boolean {
  if (end - start !== word.length || end > html.length) return false;
  for (let at = 0; at < word.length; at++)
    if ((html[start + at] | LOWER_CASE_BIT) !== word.charCodeAt(at)) return false;
  return true;
}
