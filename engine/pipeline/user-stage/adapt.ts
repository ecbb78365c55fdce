import { overriding } from '../../task/overriding.js';
import type { AnyPhase, CallOptions, Flow, Stage } from '../stage.js';
import { FlowParams, reviveParams } from './param-values.js';

/** Wraps a user's stage, so that the engine handles only JSON while the stage's code gets what its schema makes. */

type Params = Record<string, unknown>;
type Call = (phase: AnyPhase, input: never, params: unknown, options?: CallOptions<never>) => Promise<never>;

/** `checkCode` throws if the stage's packages have changed. It follows each phase, which may import one late. */
export function adaptStage(stage: Stage, checkCode: () => void): Stage {
  const revive = <Given>(params: Given): Given => reviveParams(stage.params, params);
  const adapted = new Map<AnyPhase, AnyPhase>();
  for (const phase of Object.values<AnyPhase>(stage.phases)) {
    adapted.set(phase, async (input, task) => {
      // Each task parses afresh, since a RegExp or a Set could carry state from one shard to the next.
      const returned = await phase(input, overriding(task, { params: revive(task.params) }));
      checkCode();
      return returned;
    });
  }

  function adaptFlow(flow: Flow<Params>): Flow<Params> {
    const params = new FlowParams(stage.params, flow.params);
    const adaptCall =
      (name: 'source' | 'map' | 'exchange' | 'gather'): Call =>
      async (phase, input, given, options) =>
        (flow[name] as Call)(adapted.get(phase) ?? phase, input, params.encode(given), {
          ...options,
          keyParams: params.encode(options?.keyParams),
          checkpointParams: params.encode(options?.checkpointParams),
        });
    const calls = (['source', 'map', 'exchange', 'gather'] as const).map((name) => [name, adaptCall(name)]);
    return { ...flow, ...Object.fromEntries(calls), params: params.revived };
  }

  const { flow, check, store, parts, forecast, cost } = stage;
  return {
    ...stage,
    phases: Object.fromEntries(
      Object.entries(stage.phases).map(([name, phase]) => [name, adapted.get(phase) ?? phase]),
    ),
    flow: flow && (async (given) => flow.call(stage, adaptFlow(given))),
    check: check && ((params, run) => check.call(stage, revive(params), run)),
    store: store && ((params) => store.call(stage, revive(params))),
    parts: parts && ((params) => parts.call(stage, revive(params))),
    forecast: forecast && ((params, context) => forecast.call(stage, revive(params), context)),
    cost: cost && ((params, context) => cost.call(stage, revive(params), context)),
  };
}
