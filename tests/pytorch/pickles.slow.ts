import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findPython } from '../../lib/model/runtimes/pytorch/setup.js';
import { miniatureModel } from '../support/datasets.js';
import { Project } from '../support/project.js';

const original = await miniatureModel();
const project = new Project({ model: { use: 'pretrained', path: 'model' } });

const READ_WEIGHTS = `
import json, os, torch
stored = open('model.safetensors', 'rb').read()
start = 8 + int.from_bytes(stored[:8], 'little')
weights = {
    name: torch.frombuffer(bytearray(stored[start:][slice(*entry['data_offsets'])]), dtype=torch.float32).view(entry['shape'])
    for name, entry in json.loads(stored[8:start]).items() if 'shape' in entry
}
`;

function saveWith(code: string) {
  cpSync(original, project.at('model'), { recursive: true });
  execFileSync(findPython('cpu'), ['-c', READ_WEIGHTS + code], { cwd: project.at('model') });
  rmSync(project.at('model/model.safetensors'));
}

test("a pickle in either of PyTorch's formats gives the weights that safetensors gives", async () => {
  for (const isZip of ['True', 'False']) {
    const all = "{**weights, 'roberta.embeddings.position_ids': torch.arange(9)}";
    saveWith(`torch.save(${all}, 'pytorch_model.bin', _use_new_zipfile_serialization=${isZip})`);
    await project.run();
    const [made, wanted] = [await project.path('model'), original].map((folder) => join(folder, 'model.safetensors'));
    assert.ok(readFileSync(made).equals(readFileSync(wanted)));
  }
});

test('a pickle that names a function is refused, and the function does not run', async () => {
  const trace = project.at('made-by-the-pickle');
  saveWith(`
class Call:
    def __reduce__(self): return os.mkdir, (${JSON.stringify(trace)},)
torch.save({**weights, 'extra': Call()}, 'pytorch_model.bin')`);
  assert.match(await project.fail(1), /pytorch_model\.bin: PyTorch's safe loader refuses it: it would run \w+\.mkdir/);
  assert.not(existsSync(trace));
  project.write('model/pytorch_model.bin', 'version https://git-lfs.github.com/spec/v1');
  assert.match(await project.fail(1), /pytorch_model\.bin: .*damaged/);
});

test.run();
