import type { PipelineStatus, StageStatus } from '../api/status.js';
import { groupBy } from '../lib/algorithms/collections.js';
import { formatCount, plural } from '../lib/messages/units.js';
import type { CorpusProfile, Ranking } from '../lib/metrics/corpus-profile.js';
import { histogram } from './charts.js';
import { bar, type Content, type Html, html, percentOf } from './html.js';
import { type Sample, sampleOf } from './samples.js';

/** The corpora side by side. */

const MOST_CORPORA = 12;

/** Finished sources, and the stages in which a chain of filters ends. Equal ones are shown once. */
function corporaOf({ stages }: PipelineStatus): StageStatus[] {
  const inputsOf = (isFilter: boolean): Set<string> =>
    new Set(
      stages
        .filter(({ node, result }) => (isFilter ? node.kind === 'documents' && result : node.kind !== 'documents'))
        .flatMap(({ node }) => node.from.map(({ name }) => name)),
    );
  const [filtered, used] = [inputsOf(true), inputsOf(false)];
  const finished = stages.filter(({ node, result, report }) => node.kind === 'documents' && result && report?.rows);
  const isFirst = ({ from }: StageStatus['node']): boolean => from.every(({ kind }) => kind === 'pages');
  const chosen = finished.filter(({ name, node }) => isFirst(node) || used.has(name) || !filtered.has(name));
  const contents = groupBy(chosen, ({ result }) => result?.shards.map(({ sha256 }) => sha256).join());
  return [...contents.values()].map((equal) => equal[equal.length - 1]);
}

function ranking(names: Ranking, total: number, otherwise: string): Html {
  const item = ([name, count]: Ranking[number]): Html =>
    html`<li><span>${name}</span><span>${percentOf(count, total)}</span>${bar(count, total)}</li>`;
  return names.length > 0 ? html`<ul class="ranking">${names.map(item)}</ul>` : html`<p class="note">${otherwise}</p>`;
}

function card(name: string, { profile, caveat }: Sample, all: readonly CorpusProfile[]): Html {
  const { documents, judged } = profile;
  const chart = (field: 'lengths' | 'perplexities', label: string): Html =>
    histogram(
      profile[field],
      all.map((other) => other[field]),
      label,
      name,
    );
  const hasScores = (one: CorpusProfile): boolean => Object.keys(one.perplexities).length > 0;
  const perplexities = hasScores(profile) ? chart('perplexities', 'perplexity') : html`<p class="note">Not scored.</p>`;
  return html`<article class="card corpus">
    <header><h3>${name}</h3><p class="note">${plural(documents, 'document')}${caveat && `, in ${caveat}`}</p></header>
    <div><h4>Lengths</h4>${chart('lengths', 'bytes per document')}</div>
    <div><h4>Languages ${judged < documents && html`<small>in a sample of ${formatCount(judged)}</small>`}</h4>
    ${ranking(profile.languages, judged, 'None was found.')}</div>
    <div><h4>Top domains</h4>${ranking(profile.domains, documents, 'The documents have no URLs.')}</div>
    <div>${all.some(hasScores) && html`<h4>Perplexity</h4>${perplexities}`}</div></article>`;
}

export async function corpora(status: PipelineStatus): Promise<Content> {
  const stages = corporaOf(status);
  const samples = new Map<string, Sample>();
  for (const stage of stages.slice(-MOST_CORPORA)) {
    const sample = await sampleOf(stage.result?.shards ?? [], status.store);
    if (sample) samples.set(stage.name, sample);
  }
  const profiles = [...samples.values()].map(({ profile }) => profile);
  return (
    samples.size > 0 &&
    html`<p class="note">Shares are of documents. Languages are the built-in detector's, whatever filtered the corpus.
      ${stages.length > MOST_CORPORA && `These are the last ${MOST_CORPORA} of ${stages.length} corpora.`}</p>
      <div class="cards corpora">${[...samples].map(([name, sample]) => card(name, sample, profiles))}</div>`
  );
}
