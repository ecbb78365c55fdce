import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CrawlServer } from '../../support/crawl-server.js';
import { HubServer } from '../../support/hub-server.js';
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

const web = await CrawlServer.start();
const hub = await HubServer.start();
Object.assign(process.env, hub.env);
const publish = (folder: string, name: string, content: Uint8Array) =>
  web.files.set(new URL(`${folder}/${name}`).pathname.slice(1), content);
let folders = 0;

locationSuite('HTTP', {
  async serve(files) {
    const folder = `${web.url}/${folders++}`;
    for (const [name, content] of Object.entries(files)) publish(folder, name, content);
    return folder;
  },
  replace: publish,
  lists: false,
  writes: false,
});

locationSuite('the hub', {
  async serve(files) {
    const repo = `datasets/dairy/set-${folders++}`;
    hub.commit(repo, files);
    return `hf://${repo}`;
  },
  replace: (folder, name, content) => hub.commit(folder.slice('hf://'.length), { [name]: content }),
  lists: true,
  writes: false,
});
