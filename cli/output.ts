// Writing to a terminal: colour where it is wanted, and other people's text kept as text.
import { styleText } from 'node:util';

export const inColour = Boolean(process.stdout.isTTY) && process.stdout.hasColors();

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return inColour ? styleText(style, text) : text;
}

/** One line in which control, bidirectional and zero-width characters show as escapes. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character === '\n' ? '\\n' : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
