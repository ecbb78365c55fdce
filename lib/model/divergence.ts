import { DataError } from '../messages/errors.js';

/** Training has ruined its model: the loss is no longer finite, or ends far above where it began. */
export class Divergence extends DataError {}
