import { register } from 'node:module';

// A module of its own runs once on each thread, however many stages load.
register('./hooks.js', import.meta.url);
