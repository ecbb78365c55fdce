export interface Page {
  text: string;
  url?: string;
  id?: string;
}

export function wetRecord({ text, url = 'https://example.org/', id = '<urn:uuid:0>' }: Page) {
  const headers = `WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: ${url}\r\nWARC-Record-ID: ${id}\r\n`;
  return `${headers}Content-Type: text/plain\r\nContent-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}\r\n\r\n`;
}

/** A WET file whose pages have URLs and ids made of `name` and their number. */
export function wetFile(name: string, texts: string[]) {
  const page = (text: string, index: number) => ({
    text,
    url: `https://example.org/${name}/${index}`,
    id: `<urn:${name}:${index}>`,
  });
  return texts.map(page).map(wetRecord).join('');
}
