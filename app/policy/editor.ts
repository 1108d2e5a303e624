import { useMutation } from '@tanstack/react-query';
import { createContext, use } from 'react';
import type { Policy } from '../../proxy/policy/schema';
import type { PolicyEdit } from '../../server/policy/service';
import { api, type Outputs, queryClient } from '../_ui/api';
import { toast } from '../_ui/toast';

type PolicyView = Outputs['policy']['get'];

export const PolicyContext = createContext<PolicyView | null>(null);
export const usePolicyView = (): PolicyView => use(PolicyContext) as PolicyView;

/** As the last step of a path: the end of a list. */
export const END = -1;

/** For every mutation of the policy. The next edit must start from this one, before any refresh has come. */
export const SAVING = {
  onSuccess: (view: PolicyView): void => {
    queryClient.setQueryData(api.policy.get.queryKey(), view);
    toast('Policy saved');
  },
  onSettled: (): void => void queryClient.invalidateQueries(api.policy.pathFilter()),
};

interface Editor {
  policy: Policy;
  readOnly: boolean;
  /** Sets the value at a path, or without a value removes it. */
  save(edit: PolicyEdit, onSaved?: () => void): void;
}

export function useEditor(): Editor {
  const { policy, version, mayEdit, fault } = usePolicyView();
  const edit = useMutation(api.policy.edit.mutationOptions(SAVING));
  return {
    policy,
    readOnly: !mayEdit || fault !== undefined,
    save: (change, onSuccess) => {
      if (!edit.isPending) edit.mutate({ base: version, edits: [change] }, { onSuccess });
    },
  };
}
