/** The URL of the module behind each name that `use` accepts. */
export type Catalogue = ReadonlyMap<string, string>;
