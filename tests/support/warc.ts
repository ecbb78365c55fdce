type Headers = Record<string, string | undefined>;

function headerLines(headers: Headers) {
  return Object.entries(headers)
    .map(([name, value]) => (value === undefined ? '' : `${name}: ${value}\r\n`))
    .join('');
}

export function warcRecord(type: string, block: string | Uint8Array, fields: Headers = {}) {
  const header = headerLines({
    'WARC-Type': type,
    'WARC-Target-URI': 'https://example.org/',
    'WARC-Date': '2024-05-18T01:58:10Z',
    'Content-Type': 'application/http; msgtype=response',
    ...fields,
    'Content-Length': String(Buffer.byteLength(block)),
  });
  return Buffer.concat([`WARC/1.0\r\n${header}\r\n`, block, '\r\n\r\n'].map((part) => Buffer.from(part)));
}

export function response(body: string | Uint8Array, headers: Headers = {}, fields: Headers = {}, status = 200) {
  const head = `HTTP/1.1 ${status} Said\r\n${headerLines({ 'Content-Type': 'text/html', ...headers })}\r\n`;
  return warcRecord('response', Buffer.concat([Buffer.from(head), Buffer.from(body)]), fields);
}

/** A WARC file with this HTML at each of these URLs. */
export function warcFile(pages: Record<string, string>) {
  return Buffer.concat(Object.entries(pages).map(([url, html]) => response(html, {}, { 'WARC-Target-URI': url })));
}

export function chunked(body: string | Uint8Array, size = 7) {
  const bytes = Buffer.from(body);
  const parts: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += size) {
    const chunk = bytes.subarray(at, at + size);
    parts.push(Buffer.from(`${chunk.length.toString(16)}\r\n`), chunk, Buffer.from('\r\n'));
  }
  return Buffer.concat([...parts, Buffer.from('0\r\n\r\n')]);
}
