import { KNOWN_AGENTS } from '../../proxy/agents/recognise';
import { SERVERS } from '../setup/config';
import { locationsOn, thisMachine } from '../setup/locations';
import { entryFor, entryOf, offerFor, offerName, throughNpx } from '../setup/offers';
import { reviewerProcedure, router } from '../trpc';

const ANY_MACHINE = { platform: 'linux', home: '~', env: {} } as const;
const ANY_GUARD = ['/path/to/node', '/path/to/acp-guard.js', 'run', '--'];

export const setupRouter = router({
  /** What `acp-guard setup` would add. A team member's IDE is on another machine, whose paths are not known here. */
  entries: reviewerProcedure.query(({ ctx }) => {
    const local = ctx.caller.role === 'owner';
    const { jetbrains, zed } = locationsOn(local ? thisMachine() : ANY_MACHINE);
    const agents = KNOWN_AGENTS.map((known) => {
      const { typed, agent } = offerFor(known);
      const textFor = (ide: 'jetbrains' | 'zed'): string => {
        const entry = local ? entryFor(ide, agent) : entryOf(ide, [...ANY_GUARD, ...throughNpx(known)], {});
        return JSON.stringify({ [SERVERS]: { [offerName(known)]: entry } }, null, 2);
      };
      const text = { jetbrains: textFor('jetbrains'), zed: textFor('zed') };
      return { kind: known.kind, label: known.label, installed: local && typed[0] !== 'npx', text };
    });
    return { local, files: { jetbrains: jetbrains.file, zed: zed.file }, agents };
  }),
});
