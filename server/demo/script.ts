// What a sample session is written in. The scripted agent performs the steps and the scripted IDE answers them.

export interface FileEdit {
  path: string;
  /** The passage that `text` replaces. Without it, `text` is the whole file. */
  find?: string;
  text: string;
}

export type ToolStep = (
  | { read: string }
  | { edit: [FileEdit, ...FileEdit[]] }
  | {
      /** Only ever judged: `output` stands in for running it. */
      run: string;
      output?: string;
      fails?: boolean;
    }
) & {
  /** The user approves if the guard asks. Otherwise they reject. */
  approved?: boolean;
  /** The agent passes no gate, and only reports what it did. */
  unasked?: boolean;
};

export type Step = { say: string } | { think: string } | { plan: string[]; done: number } | ToolStep;

export interface Seat {
  person: string;
  host: string;
  home: string;
  /** From the home folder. */
  project: string;
  ide: { name: string; version: string };
}

export interface Script {
  title: string;
  seat: Seat;
  /** Whose manners the scripted agent copies: Claude's hook, Gemini's permission requests, or plain ACP. */
  agent: 'claude' | 'gemini' | 'in-house-agent';
  hoursAgo: number;
  hoursBetweenTurns?: number;
  /** Work that is not committed when the session starts. */
  uncommitted?: FileEdit[];
  turns: { prompt: string; steps: Step[] }[];
}

export const SEATS = {
  android: {
    person: 'android-dev',
    host: 'macbook-14',
    home: '/Users/android-dev',
    project: 'StudioProjects/trailhead',
    ide: { name: 'Android Studio', version: '2026.2' },
  },
  release: {
    person: 'release-eng',
    host: 'build-desk-2',
    home: '/home/release-eng',
    project: 'src/trailhead-release',
    ide: { name: 'IntelliJ IDEA', version: '2026.3' },
  },
  qa: {
    person: 'qa-eng',
    host: 'device-lab-1',
    home: '/home/qa-eng',
    project: 'trailhead-qa',
    ide: { name: 'Zed', version: '1.14' },
  },
} satisfies Record<string, Seat>;

export const fenced = (language: string, code: string): string => `\`\`\`${language}\n${code}\n\`\`\``;

export const gradleSuccess = (task: string, seconds: number): string =>
  `> Task :app:compileDebugKotlin\n> Task :app:${task}\n\nBUILD SUCCESSFUL in ${seconds}s\n41 actionable tasks: 6 executed, 35 up-to-date\n`;

/** The id of a step's tool call, by which the IDE finds the step too. As with Gemini, it starts with the tool's name. */
export function callIdOf(step: Step, turn: number, index: number): string {
  const tool = 'run' in step ? 'run_shell_command' : 'read' in step ? 'read_file' : 'write_file';
  return `${tool}__${turn}_${index}`;
}
