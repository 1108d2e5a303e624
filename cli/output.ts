// Writing to a terminal: colour where it is wanted, and other people's text kept as text.
import { styleText } from 'node:util';

export { printable } from '../proxy/printable';

export const inColour = Boolean(process.stdout.isTTY) && process.stdout.hasColors();

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return inColour ? styleText(style, text) : text;
}
