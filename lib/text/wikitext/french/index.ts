import type { TemplateRules } from '../template-table.js';
import { DATES } from './dates.js';
import { NUMBERS } from './numbers.js';
import { WORDS } from './words.js';

/** Notes, references, banners, boxes and layout: known to carry no running prose. */
const SILENT: TemplateRules = {
  named: {
    'note|#tag:|sfn|sfnp|harvsp|harv|efn|refn|rp|références|references|références nombreuses|isbn|issn': '',
    'ouvrage|article|chapitre|lien web|lien brisé|autres projets|liens|coord|prononciation|écouter|audio': '',
    'article détaillé|article connexe|article principal|article général|loupe|détails|voir aussi|confusion': '',
    'clr|clear|-|ancre|sommaire|colonnes|légende|drapeau|...|…|titre en italique|defaultsort:|cledetri:': '',
  },
  families: [[/^(?:infobox|taxobox|palette|portail|ébauche|voir homonyme|section |boîte déroulante|\{)/i, () => '']],
};

const PARTS = [SILENT, WORDS, DATES, NUMBERS];

/** The templates of the French Wikipedia. */
export const FRENCH_TEMPLATES: TemplateRules = {
  named: Object.assign({}, ...PARTS.map((part) => part.named)),
  families: PARTS.flatMap((part) => part.families),
};
