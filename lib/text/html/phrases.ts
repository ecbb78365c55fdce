/** Recognises a few kinds of short line by their words, where no markup tells them from the text around them. */

const CURRENCY = '[$£¥\\u20a0-\\u20bf฿円元원]|\\b(?:USD|EUR|GBP|CHF|kr)\\b|zł|Kč|руб';
const PRICE = new RegExp(`\\d ?(?:${CURRENCY})|(?:${CURRENCY}) ?\\d`);
const COPYRIGHT =
  /^\(?(?:[©ⓒ]|copyright ?(?:[©ⓒ:]|\(c\)|\d{4}))|[©ⓒ].*(?:all rights|alle rechte|tous droits|todos los derechos)/i;
const POINTERS = [
  'read (?:also|more|next)|also read|related(?: story| articles?)?|recommended',
  '(?:à |a )?(?:lire|voir) (?:aussi|également)|lesen sie (?:auch|hier)|auch interessant|mehr zum thema|lees ook',
  '(?:lee|lea|leer) (?:también|más)|leia (?:também|mais)|leggi anche|czytaj (?:też|także)|baca juga',
  'читайте также|читайте також|اقرأ أيضاً?|اقرأ أيضًا|相关阅读|延伸阅读|関連記事|관련기사',
].join('|');
/** The words end the line or come before a colon or a dash, and so do not merely start a sentence. */
const POINTER = new RegExp(`^[^\\wÀ-ӿ]{0,4}?(?:${POINTERS})(?: ?[:：|>»–—-]|\\W{0,2}$)`, 'i');

export function hasPrice(line: string): boolean {
  return PRICE.test(line);
}

export function isCopyright(line: string): boolean {
  return COPYRIGHT.test(line);
}

/** As in "Read also: ...". */
export function isPointer(line: string): boolean {
  return POINTER.test(line);
}
