import { REDACTED, redactWithin } from '../audit/redact';

const EXCERPT_LENGTH = 2000;
/** Far enough past the excerpt for a secret that crosses its end to be known. */
const READ_LENGTH = 10 * EXCERPT_LENGTH;
/** A string with the key before it, if that names what is asked, and the colon after it, if it is a key itself. */
const STRING = /("(?:jsonrpc|method|sessionUpdate|path|command)"\s*:\s*)?"(?:[^"\\]|\\.?)*(?:"|$)(\s*:)?/gs;

/**
 * What a record may show of a line that was not passed on. In a broken message nothing tells which of the values are
 * keys or a secret file's content, so few are kept.
 */
export function excerptOf(line: string): string {
  const start = line.slice(0, READ_LENGTH).trimEnd();
  const shown = start.replace(/\{.*/s, (message) =>
    message.replace(STRING, (text, telling, colon) => (telling || colon ? text : `"${REDACTED}"`)),
  );
  return redactWithin(shown, EXCERPT_LENGTH);
}
