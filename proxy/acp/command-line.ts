// A program and its arguments as one line of shell, which is what the judge reads.

/** The word as the shell must be given it to take it literally. */
export function quote(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

const PLAIN_SHELL = /^(\/(usr\/)?bin\/)?(ba|da|z)?sh$/;
const EXPANDABLE = /^([\w@%+=:,./~*?$-]|\$\{\w+\})+$/;
const OPERATOR = /^(&&|\|\|?|\d?>>?)$/;

/**
 * What an IDE's terminal may run. Some IDEs join the words and hand them to a shell, so the line is
 * read in the more dangerous way: `~`, `*`, `$HOME` and operators keep their meaning.
 */
export function commandLine(command: string, args: string[]): string {
  if (args.length === 0) return command;
  const [flag = '', script] = args;
  if (PLAIN_SHELL.test(command) && /^-l?c$/.test(flag) && script !== undefined && args.length === 2) return script;
  const isPath = /^(\/|[a-z]:\\)/i.test(command) && !/\s[-~/]|[;&|<>$`]/.test(command);
  const words = args.map((arg) => (EXPANDABLE.test(arg) || OPERATOR.test(arg) ? arg : quote(arg)));
  return [isPath ? quote(command) : command, ...words].join(' ');
}
