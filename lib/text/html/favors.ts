/** What each value of `favor` does with doubtful text. */

export const FAVORS = ['balance', 'precision', 'recall'] as const;
export type Favor = (typeof FAVORS)[number];

export interface Leaning {
  /** The search for the container enters a child that has this share of its parent's prose. */
  readonly childShare: number;
  /** The same, for a child that holds an element named as the body of an article. */
  readonly bodyShare: number;
  /** A block with a larger share of its weight in links is left out. */
  readonly mostLinked: number;
  /** How many paragraphs between the headline and the container are taken for the lead. */
  readonly leadParagraphs: number;
  /** In an article, a line that is lighter than this, and is no sentence, heading, item or cell, is left out. */
  readonly lightestLine: number;
  /** A page is a listing if that gives this many times more text. */
  readonly listingGain: number;
  /** Whether the text has the headline, and notes such as captions. */
  readonly keepsMargins: boolean;
}

export const LEANINGS: Readonly<Record<Favor, Leaning>> = {
  balance: {
    childShare: 0.8,
    bodyShare: 0.6,
    mostLinked: 0.6,
    leadParagraphs: 2,
    lightestLine: 60,
    listingGain: 3,
    keepsMargins: false,
  },
  precision: {
    childShare: 0.65,
    bodyShare: 0.4,
    mostLinked: 0.4,
    leadParagraphs: 0,
    lightestLine: 120,
    listingGain: 10,
    keepsMargins: false,
  },
  recall: {
    childShare: 0.92,
    bodyShare: 0.85,
    mostLinked: 0.9,
    leadParagraphs: 5,
    lightestLine: 0,
    listingGain: 2,
    keepsMargins: true,
  },
};
