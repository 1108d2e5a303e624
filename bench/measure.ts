export interface SuiteOptions {
  /** JSON Lines of `{"command"}` to judge, in place of the built-in commands. */
  corpus?: string;
  /** Small inputs only, to try a change quickly. */
  quick: boolean;
}

export function percentile(samples: number[], rank: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor((sorted.length * rank) / 100))] ?? Number.NaN;
}

export const median = (samples: number[]): number => percentile(samples, 50);

/** Milliseconds that each of `runs` calls took. */
export async function sample(runs: number, work: (run: number) => unknown): Promise<number[]> {
  const samples: number[] = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work(run);
    samples.push(performance.now() - start);
  }
  return samples;
}

/** Prints a Markdown table, with numbers to three significant digits. */
export function report(title: string, rows: Record<string, string | number>[]): void {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const show = (value: string | number = ''): string =>
    typeof value === 'string'
      ? value
      : value.toLocaleString(
          'en',
          Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
        );
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((column) => show(row[column])))];
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}
