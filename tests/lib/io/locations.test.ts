import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { locationSuite } from '../../support/location-suite.js';
import { Project } from '../../support/project.js';

locationSuite('local files', {
  serve: async (files) => new Project(undefined, files).folder,
  replace(folder, name, content) {
    writeFileSync(join(folder, name), content);
    utimesSync(join(folder, name), 1, 1);
  },
  lists: true,
  writes: true,
});
