import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ReplyParser } from '../../../lib/model/runtimes/pytorch/replies.js';

const message = fc.record({
  chatter: fc.constantFrom('', 'Welcome to the cluster', 'modules chargés : cuda'),
  text: fc.string({ unit: 'grapheme' }),
  // Bytes of 10 are line feeds, which must not end an array.
  arrays: fc.array(fc.array(fc.constantFrom(0x0a0a0a0a, 0, 0x3f800000), { maxLength: 5 }), { maxLength: 3 }),
});

test("a driver's replies are read whole, wherever the pipe cuts them and whatever is printed between them", () => {
  const property = fc.property(fc.array(message), fc.integer({ min: 1, max: 90 }), (messages, chunk) => {
    const stream = Buffer.concat(
      messages.flatMap(({ chatter, text, arrays }) => [
        Buffer.from(
          `${chatter}\naffinage-reply ${JSON.stringify({ text, sizes: arrays.map(({ length }) => 4 * length) })}\n`,
        ),
        ...arrays.map((values) => Buffer.from(Uint32Array.from(values).buffer)),
        Buffer.from('\n'),
      ]),
    );
    const replies: object[] = [];
    const lines: string[] = [];
    const parser = new ReplyParser(
      ({ header, arrays }) =>
        replies.push({ text: header.text, arrays: arrays.map(({ buffer }) => [...new Uint32Array(buffer)]) }),
      (line) => lines.push(line.trim()),
    );
    for (let at = 0; at < stream.length; at += chunk) parser.push(stream.subarray(at, at + chunk));
    assert.equal(
      replies,
      messages.map(({ text, arrays }) => ({ text, arrays })),
    );
    assert.equal(lines, messages.map(({ chatter }) => chatter).filter(Boolean));
  });
  fc.assert(property, { seed: 1 });
});

test.run();
