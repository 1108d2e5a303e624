// The user's own Gemini rules. The guard's policy outranks them inside Gemini, so they are honoured here.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { type Fields, fieldsOf, listOf, textOf, textsOf } from '../acp/message';
import type { Decision } from '../policy/action';
import type { Launch } from '../relay/child';
import { absolute } from './actions';
import { argumentsOf, geminiSettings, userFolder } from './gemini-settings';
import { homeOf, readSettings, readText } from './settings';

/** A call as Gemini's rules see it. `args` holds those arguments that its request shows. */
export interface RuledCall {
  tool: string;
  server?: string;
  mode: string;
  args: Record<string, string>;
}

/** In the form of Gemini's policy files, with the tier added to the priority. */
type Rule = Readonly<Fields> & { priority: number };

const [EXTENSION_TIER, USER_TIER, ADMIN_TIER] = [2000, 4000, 5000];
const DECISIONS: Record<string, Decision> = { allow: 'allow', ask_user: 'ask', deny: 'deny' };

/** Gives what the rule of the highest priority that fits a call says. */
export function loadRules({ argv, env }: Launch, cwd: string): (call: RuledCall) => Decision | undefined {
  const settings = geminiSettings(env);
  const pathsOf = (option: string, key: string): string[] => {
    const given = argumentsOf(argv, option);
    const paths = given.length > 0 ? given : settings.flatMap((source) => textsOf(source[key]));
    return paths.map((path) => absolute(path, { cwd, home: homeOf(env) }));
  };
  const userPaths = pathsOf('policy', 'policyPaths');
  const flags = { tools: { allowed: argumentsOf(argv, 'allowed-tools') } };
  const rules = [
    ...pathsOf('admin-policy', 'adminPolicyPaths').flatMap((path) => rulesIn(path, ADMIN_TIER)),
    ...(userPaths.length > 0 ? userPaths : [join(userFolder(env), 'policies')]).flatMap((path) =>
      rulesIn(path, USER_TIER),
    ),
    ...[...settings, flags].flatMap(rulesOfSettings),
    // These two may only restrict: whether Gemini trusts the project is not known here.
    ...[
      ...rulesOfSettings(readSettings(join(cwd, '.gemini', 'settings.json'))).map((rule) =>
        rule.narrows ? { ...rule, decision: undefined } : rule,
      ),
      ...entriesOf(join(userFolder(env), 'extensions')).flatMap((folder) =>
        rulesIn(join(folder, 'policies'), EXTENSION_TIER),
      ),
    ].filter((rule) => rule.decision !== 'allow'),
  ].sort((a, b) => b.priority - a.priority);
  return (call) => DECISIONS[String(rules.find((rule) => fits(rule, call))?.decision)];
}

function entriesOf(path: string): string[] {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? readdirSync(path).map((name) => join(path, name)) : [path];
}

function rulesIn(path: string, tier: number): Rule[] {
  return entriesOf(path)
    .filter((file) => file.endsWith('.toml'))
    .flatMap((file) => {
      try {
        return listOf(parse(readText(file)).rule).map(fieldsOf);
      } catch {
        // Gemini skips such a file too.
        return [];
      }
    })
    .map((rule) => ({ ...rule, priority: tier + (Number(rule.priority) || 0) }));
}

function rulesOfSettings(settings: Readonly<Fields>): Rule[] {
  const [tools, mcp] = [fieldsOf(settings.tools), fieldsOf(settings.mcp)];
  const trusted = Object.entries(fieldsOf(settings.mcpServers)).flatMap(([name, server]) =>
    fieldsOf(server).trust ? name : [],
  );
  const forServers = (names: unknown, decision: string, priority: number): Rule[] =>
    textsOf(names).map((mcpName) => ({ toolName: '*', mcpName, decision, priority: USER_TIER + priority }));
  const forTools = (names: unknown, decision: string, priority: number): Rule[] =>
    textsOf(names).flatMap((name) => {
      const [, toolName = name, commandPrefix] = /^([\w-]+)\((.*)\)$/.exec(name) ?? [];
      const rule = { toolName, commandPrefix, decision, priority: USER_TIER + priority };
      // Allowing the shell for some commands denies it for the rest.
      const narrows = decision === 'allow' && commandPrefix !== undefined;
      return narrows
        ? [
            { ...rule, narrows },
            { toolName, decision: 'deny', priority: rule.priority - 10 },
          ]
        : rule;
    });
  return [
    ...forServers(mcp.excluded, 'deny', 900),
    ...forTools(tools.exclude, 'deny', 400),
    ...forTools(tools.confirmationRequired, 'ask_user', 350),
    ...forTools(tools.allowed, 'allow', 300),
    ...forTools(tools.core, 'allow', 250),
    ...forServers(trusted, 'allow', 200),
    ...forServers(mcp.allowed, 'allow', 100),
  ];
}

const oneOrMore = (value: unknown): string[] => textsOf([value].flat());
const ALIASES: Record<string, string> = { ShellTool: 'run_shell_command', search_file_content: 'grep_search' };

function fits(rule: Rule, { tool, server, mode, args }: RuledCall): boolean {
  if (rule.subagent !== undefined || rule.interactive === false) return false;
  // A request does not show a tool's annotations.
  if (rule.toolAnnotations !== undefined && (rule.decision === 'allow' || !server)) return false;
  if (listOf(rule.modes).length > 0 && !listOf(rule.modes).includes(mode)) return false;
  if (rule.mcpName !== undefined && !(server && (rule.mcpName === '*' || rule.mcpName === server))) return false;

  const names = server
    ? ['*', 'mcp_*', `mcp_${server}_*`, `mcp_${server}_${tool}`, ...(rule.mcpName ? [tool] : [])]
    : ['*', tool];
  if (!oneOrMore(rule.toolName ?? '*').some((name) => names.includes(ALIASES[name] ?? name))) return false;

  const prefixes = oneOrMore(rule.commandPrefix);
  if (prefixes.length > 0)
    return prefixes.some((prefix) => `${args.command} `.replace(/\s/g, ' ').startsWith(`${prefix} `));
  const pattern =
    rule.commandRegex === undefined ? textOf(rule.argsPattern) : `\\x00"command":"(?:${rule.commandRegex})`;
  // Gemini matches against its own form of JSON, with a NUL on each side of every argument.
  const text = `{${Object.entries(args).map(([key, value]) => `\0"${key}":${JSON.stringify(value)}\0`)}}`;
  try {
    return pattern === undefined || new RegExp(pattern).test(text);
  } catch {
    return false;
  }
}
