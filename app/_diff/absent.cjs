// next.config.ts puts this in the place of the diff viewer's WebAssembly engines and themes, which are never loaded.
module.exports = {};
