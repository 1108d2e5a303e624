// A word stays a plain string through every expansion. What a string cannot say is marked in it with
// characters that Unicode keeps out of real text, so the marks survive joining, splitting and parsing again.
import { UNKNOWN } from '../effects/effect';

export { UNKNOWN };

/** Unknown, and from the network. */
export const DOWNLOADED = `${UNKNOWN}\uFDD1`;

/** Stands on both sides of the part of a word that is an unquoted glob. */
export const GLOB = '\uFDD2';

/** As the last name of a path: every file below that folder, as `find` gives them. */
export const EVERYTHING = `${GLOB}**${GLOB}`;

export function isKnown(word: string): boolean {
  return !word.includes(UNKNOWN);
}

/** Marks the wildcards in text that no quotes protect. */
export function withGlobs(text: string): string {
  return text.includes(GLOB) ? text : text.replace(/[*?]+/g, `${GLOB}$&${GLOB}`);
}

/** The word as a program gets it when its globs match nothing. */
export function literal(word: string): string {
  return word.replaceAll(GLOB, '');
}

/** The word as people should see it. */
export function readable(word: string): string {
  return word.replace(/[\uFDD0-\uFDD2]/g, (mark) => (mark === UNKNOWN ? '…' : ''));
}
