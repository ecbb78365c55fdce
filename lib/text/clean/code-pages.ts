import { decodeBuffer } from 'encoding-sniffer';

/** The charsets of one byte a character in which UTF-8 is commonly misread, and the way back to the bytes. */

export interface CodePage {
  /** The byte of each character beyond ASCII, by its code. It is 0 for one that the code page lacks. */
  readonly bytes: Uint8Array;
}

const FIRST_HIGH_BYTE = 0x80;
const FIRST_PRINTABLE_BYTE = 0xa0;
const HIGH_BYTES = Buffer.from(Array.from({ length: 0x80 }, (_, at) => FIRST_HIGH_BYTE + at));
/** The charset of the Windows console, which the web's standard lacks. */
const IBM_437 =
  'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐' +
  '└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0';
const OTHER_CHARSETS = [
  'windows-1251',
  'windows-1250',
  'windows-1253',
  'windows-1254',
  'windows-1257',
  'iso-8859-2',
  'iso-8859-15',
  'macintosh',
];
export const REPLACEMENT = 0xfffd;

function highHalfOf(charset: string): string {
  return decodeBuffer(HIGH_BYTES, { transportLayerEncodingLabel: charset });
}

function codePageOf(highHalf: string): CodePage {
  const bytes = new Uint8Array(2 ** 16);
  for (let at = 0; at < highHalf.length; at++) {
    const [code, byte] = [highHalf.charCodeAt(at), FIRST_HIGH_BYTE + at];
    // A lenient decoder gives a byte that its charset lacks the code of the same number.
    bytes[code === REPLACEMENT ? byte : code] = byte;
  }
  return { bytes };
}

const WINDOWS_1252 = highHalfOf('windows-1252');

/** Windows-1252 together with Latin-1, which has control characters in place of its punctuation. */
export const WESTERN: CodePage = codePageOf(WINDOWS_1252);
for (let byte = FIRST_HIGH_BYTE; byte < FIRST_PRINTABLE_BYTE; byte++) WESTERN.bytes[byte] = byte;

/** The likeliest come first. */
export const CODE_PAGES: readonly CodePage[] = [
  WESTERN,
  ...[...OTHER_CHARSETS.map(highHalfOf), IBM_437].map(codePageOf),
];

/** What Windows-1252 has at the place of a control character from U+0080 to U+009F. Five are the control itself. */
export function windowsCharacterFor(control: string): string {
  return WINDOWS_1252[control.charCodeAt(0) - FIRST_HIGH_BYTE];
}

/** How many bytes the UTF-8 sequence that starts with this byte has, or 0 if it starts none beyond ASCII. */
export function sequenceLength(byte: number): number {
  if (byte < 0xc2 || byte > 0xf4) return 0;
  if (byte < 0xe0) return 2;
  return byte < 0xf0 ? 3 : 4;
}

export function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}
