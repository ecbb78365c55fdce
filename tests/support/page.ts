import { parseHTML } from 'linkedom';
import type { Project } from './project.js';

/** Writes the report, and gives the text of each element that a selector picks, with a space between cells. */
export async function reportOf(project: Project, ...args: string[]) {
  const path = (await project.succeed('report', 'pipeline.yaml', ...args)).trim();
  const markup = project.read(path.slice(project.folder.length)).replace(/<\/(td|th|span|b|p|dt|dd)>/g, '$& ');
  const { document } = parseHTML(markup);
  return (selector: string): string[] =>
    [...document.querySelectorAll(selector)].map(({ textContent }) => textContent.replace(/\s+/g, ' ').trim());
}
