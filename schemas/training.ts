import { Float64, Int32, type Schema } from 'apache-arrow';
import { schemaOf } from './fields.js';

/**
 * Losses are in nats for each masked token, and `tokens` counts those trained on so far.
 * The stage's folder is a Hugging Face model folder.
 */
export const trainingLog: Schema = schemaOf({
  step: new Int32(),
  loss: new Float64(),
  validation_loss: new Float64(),
  tokens: new Float64(),
});
