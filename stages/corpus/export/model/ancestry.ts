import type { StageProvenance } from '../../../../engine/lineage/provenance.js';
import { keptFolder } from '../../../../lib/model/pretraining/settings.js';

/** Where a model's weights and its language came from, among all the stages above it. */

/** The parameters through which a stage takes the weights that it goes on from. */
const GIVING_WEIGHTS = ['model', 'init'];
const NAMING_LANGUAGE = ['language-filter', 'wikipedia', 'dataset'];
/** The hub takes ISO 639 codes, and a detector's label may add a script to one, as in `fra_Latn`. */
const LANGUAGE_CODE = /^(?!all$)[a-z]{2,3}(?![a-z])/;

export interface Ancestor {
  readonly stage: StageProvenance;
  /** Set if the weights are those of a kept step. */
  readonly step?: number;
}

type Input = Pick<StageProvenance['inputs'][number], 'name' | 'folder'>;

/** The stages that made the weights of `input`, from the last to the first. */
export function ancestryOf(stages: readonly StageProvenance[], input: Input | undefined): Ancestor[] {
  const stage = stages.find(({ name }) => name === input?.name);
  if (!stage) return [];
  const step = (stage.parameters.keep as number[] | undefined)?.find?.((kept) => keptFolder(kept) === input?.folder);
  const parent = stage.inputs.find(({ parameter }) => GIVING_WEIGHTS.includes(parameter));
  return [{ stage, step }, ...ancestryOf(stages, parent)];
}

/** The languages that the nearest stages above kept, on each way that text or weights took to `input`. */
export function languagesOf(stages: readonly StageProvenance[], { name, folder }: Input): string[] {
  const stage = stages.find((one) => one.name === name);
  if (!stage) return [];
  const { use, parameters, inputs } = stage;
  const isPicked = use === 'partition' && parameters.by === 'language';
  const named = isPicked ? folder : NAMING_LANGUAGE.includes(use) ? parameters.language : undefined;
  const codes = [named ?? []].flat().flatMap((label) => LANGUAGE_CODE.exec(String(label))?.[0] ?? []);
  const ways = inputs.filter(({ parameter }) => parameter === 'from' || GIVING_WEIGHTS.includes(parameter));
  return [...new Set(codes.length > 0 ? codes : ways.flatMap((input) => languagesOf(stages, input)))];
}
