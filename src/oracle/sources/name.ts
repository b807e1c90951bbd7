/** On its own, so that looking for the file loads nothing that reads it. */
export const SOURCES_FILE = 'scrapers.yaml';
