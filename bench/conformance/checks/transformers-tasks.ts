import { atLeast, python, type Row, same } from '../harness.js';
import { tunedModels } from '../tuned.js';

/** transformers loads our taggers and classifiers, tokenizes for itself, and gives our answers. */

const PREDICTED = { tagger: 'predicted_upos', finder: 'predicted_entities', judge: 'predicted_label' };

export default async function* check(): AsyncIterable<Row> {
  const project = await tunedModels();
  for (const [stage, column] of Object.entries(PREDICTED)) {
    const rows = await project.cat(stage);
    const theirs = python<{ unmatched: string[]; labels: string[] }>('transformers_tasks', {
      folder: await project.path(stage),
      rows,
    });
    const ours = rows.flatMap((row) => row[column]);
    const agreeing = ours.filter((label, index) => label === theirs.labels[index]).length;
    const what = `${ours.length} labels of ${new Set(ours).size} kinds`;
    yield same(`transformers, our ${stage}: missing or unused weights`, theirs.unmatched, []);
    yield atLeast(`transformers, our ${stage}: agreement on ${what}`, (100 * agreeing) / ours.length, 99.9, '%');
  }
}
