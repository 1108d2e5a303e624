// Snippets of Python, JavaScript, Ruby, Perl and PHP. Only plain calls are recognised: those that delete, write or read
// a path, and those that run a command.
import type { Call, Program, Programs } from '../shell/call';
import { DOWNLOADED, isKnown, UNKNOWN, withGlobs } from '../shell/marks';
import { holdsData } from './databases';
import { destructiveCall, destructiveSql } from './queries';
import { Snippet } from './snippet';

const DELETES =
  /^(?:(?:shutil\.)?rmtree|os\.(?:remove|unlink)|(?:.*\.)?(?:rm|rmdir|unlink|remove|emptyDir|rimraf)Sync|(?:.*\.)?(?:fs|fsp|promises|Deno)\.(?:rm|rmdir|unlink|remove)|FileUtils\.(?:rm|remove)\w*|File\.(?:delete|unlink)|unlink|remove_tree|rimraf(?:\.sync)?)$/;
const RUNS =
  /^(?:os\.(?:system|popen)|(?:subprocess|sp)\.\w+|check_(?:call|output)|Popen|(?:.*\.)?(?:exec|execFile|spawn)Sync|(?:child_process|cp)\.(?:exec|execFile|spawn)|(?:Kernel\.)?system|shell_exec|passthru|IO\.popen)$/;
const WRITES = /^(?:(?:.*\.)?(?:writeFile|appendFile)(?:Sync)?|File\.write|file_put_contents)$/;
const READS = /^(?:(?:.*\.)?readFile(?:Sync)?|File\.read|file_get_contents)$/;

const COPIES = /^(?:shutil\.copy\w*|fs\.(?:promises\.)?(?:copyFile|cp|copy)(?:Sync)?|FileUtils\.(?:cp|cp_r|copy))$/;
const MOVES =
  /^(?:shutil\.move|os\.(?:rename|replace)|fs\.(?:promises\.)?(?:rename|move)(?:Sync)?|FileUtils\.mv|File\.rename)$/;
const EMPTIES = /^(?:os|fs|fs\.promises|File)\.truncate(?:Sync)?$/;
const LISTS = /^(?:os\.(?:listdir|scandir|walk)|fs\.(?:promises\.)?readdir(?:Sync)?)$/;
const MAY_MATTER =
  /rm|remove|unlink|delete|rimraf|empty|system|exec|spawn|open|subprocess|write|read|append|_contents|query|passthru|shutil|copy|cp|mv|move|rename|\bos\b|truncate|drop|flush|destroy|`|qx|%x/i;
const RUNS_DOWNLOAD = /\b(?:exec|eval)\((?:await )?\(?(?:await )?[\w.]{0,40}(?:urlopen|requests\.get|fetch)\(/;

const FORKS_FOR_EVER =
  /^\s*fork(?:\(\))? while\b|(?:while ?\(?(?:True|1)\)? ?[:{]|\bloop ?\{)\s{0,20}(?:os\.)?fork(?:\(\))?;?\s{0,20}(?:\}|$)/;

function follow(call: Call, code: string, argv: string[]): void {
  if (code.trimStart().startsWith(DOWNLOADED)) call.runsDownload();
  if (FORKS_FOR_EVER.test(code)) call.hazard('fork-bomb', 'forks without end in', call.program);
  if (!MAY_MATTER.test(code)) return;
  const snippet = new Snippet(code, call, argv);
  if (RUNS_DOWNLOAD.test(snippet.code)) call.runsDownload();
  let isScratchDatabase = code.includes(':memory:');
  const destroys = (loss: string | undefined): void => {
    if (loss && !isScratchDatabase) call.hazard('db.destroy', 'destroys data with', `${call.program}: ${loss}`);
  };
  for (const command of snippet.backticks) call.evaluates(command);
  for (const { name, receiver, args } of snippet.calls()) {
    const method = name.slice(name.lastIndexOf('.') + 1);
    const first = (): string[] => args()[0] ?? [];
    const known = (paths: string[]): string[] => paths.filter(isKnown);
    if (DELETES.test(name) && args().length > 0) call.deletes(first());
    else if (EMPTIES.test(name)) call.deletes(first(), 'empty', false);
    else if (LISTS.test(name)) call.uses(known(first()));
    else if (COPIES.test(name) || MOVES.test(name)) {
      const ends = args().slice(0, 2).flat();
      if (ends.every(isKnown)) call.runs([...(MOVES.test(name) ? ['mv'] : ['cp', '-r']), '--', ...ends]);
    } else if (/^(?:sqlite3|duckdb)\.connect$/.test(name))
      isScratchDatabase = !first().some((file) => holdsData(call, file));
    else if (method === 'unlink' || method === 'rmtree')
      call.deletes(args().length > 0 && method === 'rmtree' ? first() : receiver());
    else if (RUNS.test(name) || (name === 'exec' && !call.program.startsWith('py'))) {
      const words = args().flat();
      if (first().length === 1 && /\s/.test(words[0] ?? '')) call.evaluates(words[0] ?? '');
      else call.runs(first().length > 1 ? first() : known(words).map(withGlobs));
    } else if (/^(?:execute|executescript|query)$/.test(method)) destroys(destructiveSql(first().join(';')));
    else if (WRITES.test(name)) call.writes(known(first()), name.includes('append') ? 'add' : 'replace');
    else if (/^write_(?:text|bytes)$/.test(method)) call.writes(known(receiver()));
    else if (/^read_(?:text|bytes)$/.test(method)) call.reads(known(receiver()));
    else if (READS.test(name)) call.reads(known(first()));
    else if (/^(?:File\.|io\.|\.)?open$/.test(name)) {
      // `Path(…).open(mode)` has its path before the dot.
      const [paths = [], [mode = ''] = []] = name === '.open' ? [receiver(), ...args()] : args();
      if (/^[wax]/.test(mode)) call.writes(known(paths), mode.startsWith('w') ? 'replace' : 'add');
      else call.reads(known(paths));
    }
  }
  destroys(destructiveCall(snippet.code));
}

/** `code` holds the flags that take a snippet. */
function interpreter(code: string, valued: string = ''): Program {
  return (call) => {
    const flags = call.flags({ valued: `${code} ${valued}`, leading: true });
    const [script, ...rest] = flags.operands;
    const module = call.program.startsWith('py') ? call.args.indexOf('-m') : -1;
    if (flags.has(code)) {
      follow(call, flags.values(code).join('\n'), flags.operands);
      if (!/^(?:perl|ruby)/.test(call.program)) return;
      if (flags.has('-i')) call.writes(flags.operands, 'add');
      else if (flags.has('-n -p')) call.reads(flags.operands);
    } else if (module >= 0)
      call.runs(call.args.slice(module + 1).map((word) => (word === 'django' ? 'django-admin' : word)));
    else if (script === undefined || script === '-') follow(call, call.stdin?.() ?? '', rest);
    else if (script === 'eval') follow(call, rest[0] ?? '', []);
    else if (/(?:^|\/)(?:manage\.py|artisan|console|rails|acp-guard(?:\.js)?)$/.test(script)) call.runs(flags.operands);
    else follow(call, call.files.written.get(call.path(script))?.() ?? UNKNOWN, rest);
  };
}

export const interpreters: Programs = {
  'python py pypy': interpreter('-c', '-m -W -X'),
  'node nodejs bun deno tsx ts-node': (call) => {
    // In `node -pe CODE`, the `e` is no value of `-p`.
    interpreter(call.args.includes('-pe') ? '-e' : '-e --eval -p --print', '-r --require --import')(call);
  },
  ruby: interpreter('-e', '-r -I'),
  perl: interpreter('-e -E', '-M -I'),
  php: interpreter('-r', '-d'),
};
