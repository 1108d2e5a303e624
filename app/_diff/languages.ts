// next.config.ts puts this in the place of `shiki/langs`, whose hundreds of grammars would all be exported.

export const bundledLanguages = {
  css: () => import('shiki/langs/css.mjs'),
  dart: () => import('shiki/langs/dart.mjs'),
  docker: () => import('shiki/langs/docker.mjs'),
  go: () => import('shiki/langs/go.mjs'),
  groovy: () => import('shiki/langs/groovy.mjs'),
  ini: () => import('shiki/langs/ini.mjs'),
  java: () => import('shiki/langs/java.mjs'),
  jsonc: () => import('shiki/langs/jsonc.mjs'),
  kotlin: () => import('shiki/langs/kotlin.mjs'),
  markdown: () => import('shiki/langs/markdown.mjs'),
  python: () => import('shiki/langs/python.mjs'),
  rust: () => import('shiki/langs/rust.mjs'),
  shellscript: () => import('shiki/langs/shellscript.mjs'),
  sql: () => import('shiki/langs/sql.mjs'),
  toml: () => import('shiki/langs/toml.mjs'),
  tsx: () => import('shiki/langs/tsx.mjs'),
  xml: () => import('shiki/langs/xml.mjs'),
  yaml: () => import('shiki/langs/yaml.mjs'),
};

type Language = keyof typeof bundledLanguages;

const FILE_NAMES: Record<Language, RegExp> = {
  css: /\.css$/i,
  dart: /\.dart$/i,
  docker: /(^|[\\/.])dockerfile$/i,
  go: /\.go$/i,
  groovy: /(\.gradle|\.groovy|jenkinsfile)$/i,
  ini: /(\.(properties|ini|cfg|conf|gitconfig|editorconfig|npmrc)|[\\/]config)$/i,
  java: /\.java$/i,
  jsonc: /\.json[c5]?$/i,
  kotlin: /\.kts?$/i,
  markdown: /\.md$/i,
  python: /\.py$/i,
  rust: /\.rs$/i,
  shellscript: /(\.(ba|z)?sh(rc|env)?|profile|gradlew|[\\/](hooks|\.husky)[\\/][\w-]+)$/i,
  sql: /\.sql$/i,
  toml: /\.toml$/i,
  tsx: /\.[cm]?[jt]sx?$/i,
  xml: /\.(xml|iml|svg|plist|html)$/i,
  yaml: /\.ya?ml$/i,
};

export function languageOf(path: string): Language | 'text' {
  return (Object.keys(FILE_NAMES) as Language[]).find((language) => FILE_NAMES[language].test(path)) ?? 'text';
}
