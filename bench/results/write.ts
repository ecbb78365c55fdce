import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { openPipeline, openStore } from '../../dist/api/open.js';
import { type PipelineStatus, statusOfPipeline } from '../../dist/api/status.js';
import { reportOn } from '../../dist/report/page.js';
import { markdown } from '../../dist/report/table-formats.js';
import { cheaperThan } from './cheaper.js';
import { luckTable } from './luck.js';

// Fills each `<!-- name -->` region of the results page, and writes each chart that the page shows, from a finished study.
// It takes the `--set` and `--artifacts` of the run, and imports from `dist`, since the recipes are found relative to it.

const PAGE = 'docs/paper.md';
const CHARTS = 'docs/results';

const { values } = parseArgs({
  options: {
    set: { type: 'string', multiple: true, default: [] },
    artifacts: { type: 'string', default: 'artifacts' },
  },
});

async function statusOf(recipe: string, set: string[]): Promise<PipelineStatus> {
  const options = { ...values, set };
  return statusOfPipeline(await openPipeline(recipe, options), { store: await openStore(options) });
}

const study = await statusOf('study', values.set);
const unfinished = study.stages.find(({ result }) => !result);
if (unfinished) {
  console.error(`The study has not run to its end: "${unfinished.name}" (${unfinished.plan.why.join('; ')}).`);
  process.exit(1);
}

const contents = new Map([
  ...(
    await reportOn(
      { name: 'study' },
      study,
      study.stages.map(({ node }) => node),
    )
  ).files,
  ['seeds.md', markdown(luckTable(study))],
  ['cheaper.md', cheaperThan(await statusOf('paper', []), study)],
]);

function contentOf(name: string): string {
  const content = contents.get(name);
  if (content === undefined) throw new Error(`${PAGE} asks for "${name}", which the study does not give`);
  return content;
}

const text = readFileSync(PAGE, 'utf8').replace(
  /<!-- (?!end)(\S+) -->.*?<!-- end -->/gs,
  (_, name) => `<!-- ${name} -->\n${contentOf(`${name}.md`)}<!-- end -->`,
);
const drawings = [...text.matchAll(/\]\(results\/(.+?)\)/g)].map(([, name]) => [name, contentOf(name)]);
rmSync(CHARTS, { recursive: true, force: true });
mkdirSync(CHARTS);
for (const [name, drawing] of drawings) writeFileSync(`${CHARTS}/${name}`, drawing);
writeFileSync(PAGE, text);
