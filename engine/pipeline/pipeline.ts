import { UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { suggest } from '../../lib/messages/suggest.js';
import { type Kind, schemas } from '../../schemas/kinds.js';
import type { StageSpec } from '../task/spec.js';
import { type Catalogue, StageLoader } from './catalogue.js';
import { expand, type StageDraft } from './expand.js';
import { checkColumns, inferParameters } from './inference.js';
import { type DestinationPath, FileLink, type Link, link, refuseUnknownStage, StageLink } from './links.js';
import { itemsOf, type Located, type MissingVariable, type Origin, plain, refuse, textOf } from './located.js';
import { Names } from './names.js';
import { splitAtOutput } from './outputs.js';
import { OPTION_NAMES, parseParameters, type StageOptions, stageOptions } from './parse-params.js';
import { findPipeline, noSuchPipeline } from './recipes.js';
import type { Stage } from './stage.js';
import { orderOfMappings } from './user-stage/param-values.js';

export interface PipelineRequest {
  readonly file: string;
  readonly set: readonly string[];
  readonly workingFolder: string;
  /** How many shards to take from each source of documents, if not all. */
  readonly trial?: number;
  /** Whether it is held to its lock file. */
  readonly isLocked?: boolean;
}

/** Fusion, recovery and lineage each walk a chain by recursion. */
const MOST_DEPTH = 200;

/** A checked stage of a pipeline. */
export interface StageNode {
  readonly name: string;
  /** Its name as written, which the cells of a matrix share. */
  readonly group: string;
  readonly origin: Origin;
  readonly stage: Stage;
  readonly spec: StageSpec;
  readonly options: StageOptions;
  /** Parsed and defaulted, with links in place of files and stages. */
  readonly params: unknown;
  /** The names of the parameters that were given a value. */
  readonly written: readonly string[];
  readonly links: readonly Link[];
  readonly destinations: readonly DestinationPath[];
  /** The values of its `path()` parameters, under which it reads what it chooses. */
  readonly paths: readonly string[];
  readonly from: readonly StageNode[];
  /** For each stage in `from`, the output that `name@output` picked. */
  readonly pickedOutputs: readonly (string | undefined)[];
  /** `from`, and the stages among the parameters. */
  readonly needs: readonly StageNode[];
  readonly kind: Kind;
}

export function missingVariablesOf({ links }: StageNode): MissingVariable[] {
  return links.flatMap((link) => (link instanceof FileLink && link.missingVariable) || []);
}

export class Pipeline {
  constructor(
    readonly request: PipelineRequest,
    /** Each stage comes after those it needs. */
    readonly nodes: ReadonlyMap<string, StageNode>,
    private readonly names: Names,
    private readonly written: readonly string[],
    private readonly targets: readonly string[],
  ) {}

  /** The stages that names given in a command stand for. No names stand for the file's `targets`, or for all. */
  select(names: readonly string[]): StageNode[] {
    const wanted = [names, this.targets].find((list) => list.length > 0) ?? this.written;
    return wanted.flatMap((name) => {
      const found = this.names.select(name);
      if (found.length === 0) throw new UsageError(`${shownPath(this.request.file)}: ${this.names.unknown(name)}`);
      return found.map((stage) => this.nodes.get(stage) as StageNode);
    });
  }

  /** The stages that a command names, or else the file's `targets`. */
  named(names: readonly string[]): StageNode[] {
    return names.length > 0 || this.targets.length > 0 ? this.select(names) : [];
  }

  /** The targets and all that they need, in order. */
  upTo(targets: readonly StageNode[]): StageNode[] {
    const needed = new Set(targets);
    for (const node of needed) for (const need of node.needs) needed.add(need);
    return [...this.nodes.values()].filter((node) => needed.has(node));
  }

  /** Those of the stages that wait for no required variable, directly or not. */
  withAllVariables(stages: readonly StageNode[]): StageNode[] {
    const held = new Set(this.downFrom(stages.filter((node) => missingVariablesOf(node).length > 0)));
    return stages.filter((node) => !held.has(node));
  }

  /** The stages and all that depends on them. */
  downFrom(stages: readonly StageNode[]): StageNode[] {
    const below = new Set(stages);
    for (const node of this.nodes.values()) if (node.needs.some((need) => below.has(need))) below.add(node);
    return [...below];
  }
}

function checkKind(given: StageNode, kinds: readonly Kind[], origin: Origin, taker: string): void {
  if (kinds.includes(given.kind)) return;
  const fault = `${taker} takes ${kinds.join(' or ')}, but "${given.name}" (${given.stage.name}) gives ${given.kind}`;
  const lacksText = given.kind === 'pages' && kinds.includes('documents');
  refuse(origin, lacksText ? `${fault}. Pages are HTML: put extract first, to take their text` : fault);
}

/** What is wrong with `name@part`, if anything. */
export function faultOfPart({ name, stage, params }: StageNode, part: string | undefined): string | undefined {
  const outputs = stage.outputs?.(params as never);
  if (part === undefined || outputs === 'any') return undefined;
  const parts = outputs ?? Object.keys(stage.parts?.(params as never) ?? {});
  if (parts.length === 0) return `"${name}" has one output only, so name it without "@${part}"`;
  const absent = outputs ? 'has no output' : 'keeps no';
  return parts.includes(part) ? undefined : `"${name}" ${absent} "${part}". ${suggest(part, parts)}`;
}

function checkPart(node: StageNode, part: string | undefined, origin: Origin): void {
  const fault = faultOfPart(node, part);
  if (fault) refuse(origin, fault);
}

class GraphChecker {
  readonly nodes = new Map<string, StageNode>();
  readonly names: Names;
  /** The chain of stages being checked, in which a cycle shows. */
  readonly #chain: string[] = [];
  readonly #depths = new Map<StageNode, number>();
  readonly #writers = new Map<string, string>();

  constructor(
    private readonly drafts: ReadonlyMap<string, StageDraft>,
    written: readonly string[],
    private readonly loader: StageLoader,
  ) {
    this.names = new Names([...drafts.values()], new Set(written));
  }

  async node(name: string, askedAt: Origin): Promise<StageNode> {
    if (this.#chain.includes(name)) {
      const cycle = [...this.#chain.slice(this.#chain.indexOf(name)), name];
      refuse(askedAt, `these stages form a cycle, each needing the next: ${cycle.join(' → ')}`);
    }
    if (!this.nodes.has(name)) {
      this.#chain.push(name);
      const node = await this.#check(this.drafts.get(name) as StageDraft);
      const depth = 1 + Math.max(0, ...node.needs.map((need) => this.#depths.get(need) ?? 0));
      if (depth > MOST_DEPTH)
        refuse(node.origin, `a chain of stages, each needing the one before, may be ${MOST_DEPTH} long at most`);
      this.#depths.set(node, depth);
      this.nodes.set(name, node);
      this.#chain.pop();
    }
    return this.nodes.get(name) as StageNode;
  }

  async #check(draft: StageDraft): Promise<StageNode> {
    const { name, group, origin, fields } = draft;
    const use = fields.get('use');
    if (!use?.value) refuse(origin, `stage "${name}" needs "use", such as "use: dedup"`);
    const { stage, module, code, imports } = await this.loader.load(use);
    const pick = (isPicked: (field: string) => boolean): Located => ({
      origin,
      value: new Map([...fields].filter(([field]) => isPicked(field))),
    });
    const options = parseParameters(
      stageOptions,
      pick((field) => OPTION_NAMES.includes(field)),
      name,
    );
    const written = pick((field) => !['use', 'from', ...OPTION_NAMES].includes(field));
    const { params, links, destinations, paths } = link(
      parseParameters(stage.params, written, name),
      written,
      this.names,
    );
    if ((options.resources?.nodes ?? 1) > 1 && !stage.spansNodes?.(params as never)) {
      const place = fields.get('resources')?.origin ?? origin;
      refuse(place, `"${name}" cannot use several nodes for one task. Only train can, with runtime: pytorch`);
    }
    for (const { path } of destinations) {
      if (this.#writers.has(path))
        refuse(origin, `"${this.#writers.get(path)}" and "${name}" both write to ${shownPath(path)}`);
      this.#writers.set(path, name);
    }

    const { from, pickedOutputs } = await this.#inputs(draft, stage);
    const needs = new Set(from);
    for (const link of links.filter((link) => link instanceof StageLink)) {
      const linked = await this.node(link.name, link.origin);
      checkKind(linked, link.kinds, link.origin, `this parameter of "${name}"`);
      checkPart(linked, link.part, link.origin);
      needs.add(linked);
    }
    const kind = typeof stage.output === 'function' ? stage.output(from[0].kind) : stage.output;
    const columns = Object.fromEntries(schemas[kind].fields.map((field) => [field.name, String(field.type)]));
    const { 'keep-rejected': keepsRejects, 'shard-codec': compression } = options;
    const spec = {
      label: name,
      module,
      name: stage.name,
      version: stage.version,
      code,
      imports,
      order: code && orderOfMappings(params),
      columns,
      keepsRejects,
      compression,
      isDataset: kind === 'sentences',
    };
    return {
      name,
      group,
      origin,
      stage,
      spec,
      options,
      params,
      written: Object.keys(plain(written) as object),
      links,
      destinations,
      paths,
      from,
      pickedOutputs,
      needs: [...needs],
      kind,
    };
  }

  async #inputs(
    { name, origin, fields }: StageDraft,
    stage: Stage,
  ): Promise<Pick<StageNode, 'from' | 'pickedOutputs'>> {
    const subject = `stage "${name}" (${stage.name})`;
    const listed = itemsOf(fields.get('from')).flatMap(itemsOf);
    const written = listed.filter(
      (item) => listed.length === 1 || !this.names.isEmptied(textOf(item), item.origin.prefix),
    );
    const kinds = [stage.input ?? []].flat();
    if (kinds.length === 0 && written.length > 0)
      refuse(written[0].origin, `${subject} is a source, and takes no "from"`);
    if (kinds.length > 0 && written.length === 0)
      refuse(origin, `${subject} needs "from": a stage that gives ${kinds.join(' or ')}`);
    const inputs: StageNode[] = [];
    const pickedOutputs: (string | undefined)[] = [];
    for (const item of written) {
      const { origin } = item;
      const [wanted, output] = splitAtOutput(textOf(item));
      const found = this.names.find(wanted, origin.prefix);
      if (found.length === 0) refuseUnknownStage(wanted, origin, this.names);
      for (const input of found) {
        const node = await this.node(input, origin);
        checkKind(node, inputs.length > 0 ? [inputs[0].kind] : kinds, origin, subject);
        if (output !== undefined && !node.stage.outputs && !node.stage.parts)
          refuse(
            origin,
            `"${node.name}" has only one output, so leave out "@${output}". split and partition have several`,
          );
        checkPart(node, output, origin);
        inputs.push(node);
        pickedOutputs.push(output);
      }
    }
    return { from: inputs, pickedOutputs };
  }
}

/** Reads a pipeline file or recipe and checks its whole graph. */
export async function loadPipeline(request: PipelineRequest, catalogue: Catalogue): Promise<Pipeline> {
  const file = findPipeline(request.file, request.workingFolder);
  if (!file) throw new UsageError(noSuchPipeline(request.file));
  const { drafts, written, targets } = expand(file, request.set, request.workingFolder);
  if (drafts.size === 0) throw new UsageError(`${shownPath(file)}:1: the pipeline has no "stages"`);
  const checker = new GraphChecker(drafts, written, new StageLoader(catalogue));
  for (const { name, origin } of drafts.values()) await checker.node(name, origin);
  inferParameters([...checker.nodes.values()]);
  checkColumns([...checker.nodes.values()]);
  for (const { value, origin } of targets) {
    if (checker.names.select(String(value)).length === 0) refuse(origin, checker.names.unknown(String(value)));
  }
  const targetNames = targets.map(({ value }) => String(value));
  return new Pipeline({ ...request, file }, checker.nodes, checker.names, [...drafts.keys()], targetNames);
}
