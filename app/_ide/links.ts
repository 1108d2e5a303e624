// Links that open a file in an IDE.
import { baseName, type Place, pathInside } from '../_ui/format';

interface Product {
  name: string;
  /** Its name in the Toolbox App's `jetbrains://` links. */
  toolbox?: string;
  /** The scheme of its own `open` links. */
  scheme?: string;
}

export const PRODUCTS = {
  idea: { name: 'IntelliJ IDEA', toolbox: 'idea', scheme: 'idea' },
  studio: { name: 'Android Studio', toolbox: 'studio' },
  webstorm: { name: 'WebStorm', toolbox: 'web-storm', scheme: 'webstorm' },
  pycharm: { name: 'PyCharm', toolbox: 'pycharm', scheme: 'pycharm' },
  goland: { name: 'GoLand', toolbox: 'goland', scheme: 'goland' },
  phpstorm: { name: 'PhpStorm', toolbox: 'php-storm', scheme: 'phpstorm' },
  rider: { name: 'Rider', toolbox: 'rd' },
  clion: { name: 'CLion', toolbox: 'clion' },
  rubymine: { name: 'RubyMine', toolbox: 'rubymine' },
  rustrover: { name: 'RustRover', toolbox: 'rustrover' },
  zed: { name: 'Zed' },
} satisfies Record<string, Product>;
export type ProductId = keyof typeof PRODUCTS;

export const PRODUCT_IDS = Object.keys(PRODUCTS) as ProductId[];

export interface FilePlace extends Place {
  /** A relative one starts at the project. */
  path: string;
  /** From 1. */
  line?: number;
}

/** The remembered choice, or else the IDE that the session ran in. */
export function productFor(chosen: string | null, sessionIde: string | null | undefined): ProductId {
  const ranIn = (id: ProductId): boolean =>
    sessionIde?.toLowerCase().includes(PRODUCTS[id].name.toLowerCase()) ?? false;
  return PRODUCT_IDS.find((id) => id === chosen) ?? PRODUCT_IDS.find(ranIn) ?? 'idea';
}

const isWindowsPath = (path: string): boolean => /^[a-z]:[\\/]/i.test(path);
// A round trip through UTF-8 replaces the lone surrogates that encodeURIComponent throws on.
const encode = (text: string): string =>
  encodeURIComponent(new TextDecoder().decode(new TextEncoder().encode(text))).replaceAll('%2F', '/');

/** Undefined if the path cannot be placed, or is on a network share, which Windows would sign in to. */
export function linkTo({ path, line, project }: FilePlace, id: ProductId, preferToolbox: boolean): string | undefined {
  const slashed = (text: string): string =>
    isWindowsPath(path) || isWindowsPath(project ?? '') ? text.replaceAll('\\', '/') : text;
  const root = slashed(project ?? '').replace(/\/$/, '');
  const isAbsolute = /^[\\/]/.test(path) || isWindowsPath(path);
  const file = isAbsolute ? slashed(path) : `${root}/${slashed(path)}`;
  if ((!isAbsolute && !root) || /^[\\/]{2}/.test(file)) return undefined;

  const { toolbox, scheme }: Product = PRODUCTS[id];
  if (!toolbox) return `zed://file/${encode(file.replace(/^\//, ''))}${line ? `:${line}` : ''}`;
  if (scheme && !(preferToolbox && root)) return `${scheme}://open?file=${encode(file)}${line ? `&line=${line}` : ''}`;
  const name = encode(baseName(root));
  const within = encode(pathInside(file, root) ?? file);
  // These links count lines from 0.
  return `jetbrains://${toolbox}/navigate/reference?project=${name}&path=${within}${line ? `:${line - 1}` : ''}`;
}
