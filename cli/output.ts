// Writing to a terminal: colour where it is wanted, and other people's text kept as text.
import { styleText } from 'node:util';

export { printable } from '../proxy/printable';

const inColour = Boolean(process.stdout.isTTY) && process.stdout.hasColors();

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return inColour ? styleText(style, text) : text;
}

const WIDE = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{Emoji_Presentation}]/gu;

/** How wide a terminal shows the text. */
export const columnsOf = (text: string): number => [...text.normalize('NFC').replace(WIDE, '  ')].length;

export const padded = (text: string, columns: number): string =>
  text + ' '.repeat(Math.max(0, columns - columnsOf(text)));
