import { MODEL_FILES } from '../folder.js';

/** The files of a head that was trained on frozen vectors. The encoder that makes those vectors lies beside them. */

export const HEAD_CONFIG_FILE = 'head.json';
export const HEAD_WEIGHTS_FILE = 'head.safetensors';
const ENCODER_FOLDER = 'encoder';

type Files<File> = Readonly<Record<string, File>>;

export function asEncoderFiles<File>(model: Files<File>): Record<string, File> {
  return Object.fromEntries(MODEL_FILES.map((name) => [`${ENCODER_FOLDER}/${name}`, model[name]]));
}

export function encoderFilesOf<File>(files: Files<File>): Files<File> {
  return Object.fromEntries(MODEL_FILES.map((name) => [name, files[`${ENCODER_FOLDER}/${name}`]]));
}
