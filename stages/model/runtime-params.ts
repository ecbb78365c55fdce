import { z } from 'zod';
import { choice } from '../../engine/pipeline/params.js';
import {
  DEFAULT_OPTIONS,
  DEVICES,
  RUNTIMES,
  type RuntimeOptions,
  settingNeedingPyTorch,
} from '../../lib/model/runtimes/options.js';

/** The parameters that the model stages share. */

export const runtimeParams = {
  runtime: choice(...RUNTIMES)
    .default(DEFAULT_OPTIONS.runtime)
    .describe('The library that does the arithmetic. tensorflow needs no Python, and pytorch is the one for GPUs.'),
  device: choice(...DEVICES)
    .default(DEFAULT_OPTIONS.device)
    .describe("auto takes a GPU if there is one. mps is a Mac's GPU, and needs pytorch."),
};

export const clip = z
  .number()
  .positive()
  .optional()
  .describe('The greatest norm of the gradient. A larger one is scaled down to it. By default none is.');

export function withRuntimeCheck<Params extends RuntimeOptions>(params: z.ZodType<Params>): z.ZodType<Params> {
  return params.superRefine((given, context) => {
    const setting = settingNeedingPyTorch(given);
    if (setting) context.addIssue({ code: 'custom', path: [setting], message: 'this value needs runtime: pytorch' });
  });
}
