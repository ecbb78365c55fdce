export * from '../library/open.js';
