// The models and modes that an agent offers, in the three shapes that ACP has had for them.
import { type Fields, fieldsOf, listOf } from '../acp/message';

export interface Choice {
  setting: 'model' | 'mode';
  /** The request that changes it: its method, its fixed parameters and the name of the one that takes the value. */
  method: string;
  params: Fields;
  key: string;
  current: string;
  offered: string[];
}

/** Which values to keep on offer, and which to show as chosen. */
export type Narrow = (choice: Choice) => Pick<Choice, 'current' | 'offered'>;

const LISTS = [
  {
    setting: 'mode',
    field: 'modes',
    list: 'availableModes',
    id: 'id',
    current: 'currentModeId',
    method: 'session/set_mode',
    key: 'modeId',
  },
  {
    setting: 'model',
    field: 'models',
    list: 'availableModels',
    id: 'modelId',
    current: 'currentModelId',
    method: 'session/set_model',
    key: 'modelId',
  },
] as const;

export function offersChoices(state: Readonly<Fields>): boolean {
  return state.configOptions !== undefined || state.modes !== undefined || state.models !== undefined;
}

/** A session's state, as a response or an update gives it, with each choice in it narrowed. */
export function narrowChoices(state: Readonly<Fields>, narrow: Narrow): Fields {
  const narrowed = { ...state };
  if (Array.isArray(state.configOptions))
    narrowed.configOptions = state.configOptions.map((option) => narrowOption(option, narrow));
  for (const { setting, field, list, id, current, method, key } of LISTS) {
    const group = fieldsOf(state[field]);
    const chosen = group[current];
    if (typeof chosen !== 'string') continue;
    const idOf = (entry: unknown): string => String(fieldsOf(entry)[id]);
    const entries = listOf(group[list]);
    const kept = narrow({ setting, method, params: {}, key, current: chosen, offered: entries.map(idOf) });
    narrowed[field] = {
      ...group,
      [current]: kept.current,
      [list]: entries.filter((entry) => kept.offered.includes(idOf(entry))),
    };
  }
  return narrowed;
}

/** The category is optional, and then the id is the best sign. */
export function settingOf(category: unknown): Choice['setting'] | undefined {
  return category === 'model' || category === 'mode' ? category : undefined;
}

function narrowOption(value: unknown, narrow: Narrow): unknown {
  const option = fieldsOf(value);
  const configId = option.configId ?? option.id;
  const setting = settingOf(option.category ?? configId);
  if (!setting || typeof option.currentValue !== 'string') return value;

  // An entry is a value, or a group of them.
  const valuesOf = (entries: unknown): string[] =>
    listOf(entries)
      .map(fieldsOf)
      .flatMap((entry) => (entry.options ? valuesOf(entry.options) : String(entry.value)));
  // ACP v2 renamed the id, and wants the value's type with it.
  const params = option.configId === undefined ? { configId } : { configId, type: 'id' };
  const kept = narrow({
    setting,
    method: 'session/set_config_option',
    params,
    key: 'value',
    current: option.currentValue,
    offered: valuesOf(option.options),
  });
  const keep = (entries: unknown): Readonly<Fields>[] =>
    listOf(entries)
      .map(fieldsOf)
      .filter((entry) => valuesOf([entry]).some((offered) => kept.offered.includes(offered)))
      .map((entry) => (entry.options ? { ...entry, options: keep(entry.options) } : entry));
  return { ...option, currentValue: kept.current, options: keep(option.options) };
}
