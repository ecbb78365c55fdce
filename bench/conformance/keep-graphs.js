import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GraphDef } from '../../dist/lib/model/runtimes/tensorflow/graph-def.js';

/** Loaded before affinage, this keeps a copy of each traced graph in the folder that KEPT_GRAPHS names. */

const { toSavedModel } = GraphDef.prototype;
GraphDef.prototype.toSavedModel = function keep() {
  const bytes = toSavedModel.call(this);
  writeFileSync(join(process.env.KEPT_GRAPHS, `${randomUUID()}.pb`), bytes);
  return bytes;
};
