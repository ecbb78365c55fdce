import type { StageProvenance } from '../../../../engine/lineage/provenance.js';
import { codeSpan } from '../../../../lib/formats/markdown.js';
import { formatCount, plural } from '../../../../lib/messages/units.js';
import { frontMatterOf, provenanceSections, publicName, table } from '../card-parts.js';
import type { ModelFacts, Pretraining, Tuning } from './facts.js';

/** The README.md of an exported model, which the Hugging Face hub reads as a model card. */

const MOST_LISTED_LABELS = 100;
const NO_SENTENCE_SETTINGS =
  'It is a model for transformers. Any pooling, normalisation or activation that the original set for sentence-transformers is not in this folder.';
/** By how the name of transformers' class ends. */
const PIPELINES = {
  ForMaskedLM: 'fill-mask',
  ForTokenClassification: 'token-classification',
  ForSequenceClassification: 'text-classification',
};

function pipelineOf({ config }: ModelFacts): string {
  const [, pipeline] = Object.entries(PIPELINES).find(([head]) => config.architectures[0].endsWith(head)) ?? [];
  return pipeline ?? 'feature-extraction';
}

/** The hub wants a dataset's id as its `type`. Only the user knows that, so the stage's name stands in. */
function results({ task, dataset, scores }: Tuning, pipeline: string): object[] {
  return [...new Set(scores.map(({ split }) => split))].map((split) => ({
    task: { type: task === 'parse' ? 'token-classification' : pipeline, name: task },
    dataset: { type: dataset.replace(/[^\w.-]+/g, '-'), name: dataset, split },
    metrics: scores
      .filter((score) => score.split === split)
      .map(({ metric, value }) => ({ type: metric, value: Number(value.toFixed(2)) })),
  }));
}

function frontMatter(title: string, facts: ModelFacts): string {
  const { config, languages, published, tuning } = facts;
  const pipeline = pipelineOf(facts);
  return frontMatterOf({
    library_name: 'transformers',
    pipeline_tag: pipeline,
    language: languages.length > 0 ? languages : undefined,
    base_model: published?.parameters.hub ?? undefined,
    tags: ['affinage', config.model_type],
    'model-index': tuning && [{ name: title, results: results(tuning, pipeline) }],
  });
}

function origin({ parameters: { hub, revision, path } }: StageProvenance): string {
  const source = hub
    ? `${codeSpan(hub)} at ${codeSpan(revision)}`
    : `the model in the folder ${codeSpan(publicName(String(path)))}`;
  return `Its weights come from ${source}, whose own training and licence this card does not give.`;
}

function introduction({ config, published }: ModelFacts): string {
  const shape = `${plural(config.num_hidden_layers, 'layer')} of width ${config.hidden_size}`;
  const kind = `This is a ${codeSpan(config.model_type)} model with ${shape} and ${plural(config.vocab_size, 'piece')}.`;
  return [kind, published && origin(published), 'It was made with affinage.'].filter(Boolean).join(' ');
}

function usage(facts: ModelFacts): string[] {
  const code = `from transformers import pipeline\n\nmodel = pipeline("${pipelineOf(facts)}", model="path/to/this/folder")`;
  const labels = Object.values(facts.config.id2label ?? {});
  const listed = labels.slice(0, MOST_LISTED_LABELS).map(codeSpan).join(', ');
  const rest = labels.length > MOST_LISTED_LABELS ? ', and the others in `config.json`' : '';
  return [
    `\`\`\`python\n${code}\n\`\`\``,
    ...(facts.tuning?.task === 'parse'
      ? ['transformers has no class for its parser, so it loads the encoder alone.']
      : []),
    `It reads ${plural(facts.length, 'token')} of a text at most.`,
    ...(labels.length > 1 ? [`Its labels are ${listed}${rest}.`] : []),
    ...(facts.published && facts.pretraining.length === 0 && !facts.tuning ? [NO_SENTENCE_SETTINGS] : []),
  ];
}

function scoresSection({ task, dataset, settings, scores }: Tuning): string[] {
  const { 'learning-rate': rate, batch, seed, epoch } = settings;
  return [
    '## Scores',
    `It was fine-tuned for the task ${codeSpan(task)} on ${codeSpan(dataset)}, with a learning rate of ${rate}, ` +
      `a batch of ${batch} and the seed ${seed}. These are the weights of epoch ${epoch}, which was the best on dev. ` +
      'Scores are in percent. The baseline is a rule that needs no model, such as the most frequent label.',
    table(
      ['Split', 'Metric', 'Score', 'Baseline'],
      scores.map(({ split, metric, value, baseline }) => [split, metric, value.toFixed(2), baseline?.toFixed(2)]),
    ),
  ];
}

/** A kept step may lie between two rows of the log. */
function pretrainingRow({ stage, step = Number(stage.parameters.steps), logged }: Pretraining): string[] {
  const figure = (text?: string): string =>
    !logged || text === undefined ? 'not measured' : logged.step === step ? text : `${text} at step ${logged.step}`;
  return [
    codeSpan(stage.name),
    formatCount(step),
    step === 0 ? '0' : figure(formatCount(logged?.tokens ?? 0)),
    figure(logged?.loss?.toFixed(3)),
    figure(logged?.validation_loss?.toFixed(3)),
  ];
}

function pretrainingSection(runs: readonly Pretraining[]): string[] {
  return [
    '## Pre-training',
    'Losses are in nats for each masked token. The tokens seen do not count padding.',
    table(['Stage', 'Steps', 'Tokens seen', 'Training loss', 'Validation loss'], runs.map(pretrainingRow)),
  ];
}

/** A user's own stage may take a password, a path or a passage as a parameter, and nothing tells which. */
function withPublicParameters(stage: StageProvenance): StageProvenance {
  if (stage.code === undefined) return stage;
  const shown = Object.entries(stage.parameters).map(([name, value]) => [
    name,
    ['number', 'boolean'].includes(typeof value) ? value : '…',
  ]);
  return { ...stage, parameters: Object.fromEntries(shown) };
}

export function modelCard(title: string, facts: ModelFacts): string {
  const { tuning, pretraining, stages } = facts;
  return `${[
    frontMatter(title, facts),
    `# ${codeSpan(title)}`,
    introduction(facts),
    ...usage(facts),
    ...(tuning ? scoresSection(tuning) : []),
    ...(pretraining.length > 0 ? pretrainingSection(pretraining) : []),
    ...provenanceSections(stages.map(withPublicParameters)),
  ].join('\n\n')}\n`;
}
