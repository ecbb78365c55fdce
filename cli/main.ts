#!/usr/bin/env node
import { importFromBundle } from '../lib/system/bundle.js';

await importFromBundle(new URL('start.js', import.meta.url));
