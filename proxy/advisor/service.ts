// Which service the settings name. Pure, so that the dashboard shows the defaults that the proxy uses.
import type { AdvisorSettings } from './settings';

export type ProviderName = NonNullable<AdvisorSettings['provider']>;

export const PROVIDER_DEFAULTS: Record<ProviderName, { title: string; baseUrl: string; model: string }> = {
  typesafe: { title: 'TypeSafe System One', baseUrl: 'https://api.typesafe.ai', model: 'jev-latest' },
  openai: { title: 'OpenAI-compatible', baseUrl: 'https://api.openai.com/v1', model: 'gpt-4.1-mini' },
  anthropic: { title: 'Anthropic', baseUrl: 'https://api.anthropic.com', model: 'claude-haiku-4-5' },
};

export const STAND_IN_MODEL = 'stand-in (not a real model)';

export interface Service {
  provider: ProviderName;
  /** The whole address that requests go to. */
  url: string;
  model: string;
}

const ROUTES: Record<ProviderName, string> = {
  typesafe: 'systemone',
  openai: 'chat/completions',
  anthropic: 'messages',
};

/** People give a base URL with or without its `/v1`. An OpenAI-compatible server may have another prefix instead. */
export function serviceOf(settings: { provider: ProviderName; baseUrl?: string; model?: string }): Service {
  const { provider, baseUrl, model } = settings;
  const url = new URL(baseUrl ?? PROVIDER_DEFAULTS[provider].baseUrl);
  const path = url.pathname.replace(/\/$/, '');
  const versioned = path.endsWith('/v1') || (provider === 'openai' && path !== '');
  url.pathname = `${path}${versioned ? '' : '/v1'}/${ROUTES[provider]}`;
  return { provider, url: url.href, model: model || PROVIDER_DEFAULTS[provider].model };
}

/** The providers' own services always need a key. Other servers, such as Ollama, may not. */
export function needsKey({ provider, url }: Service): boolean {
  return url === serviceOf({ provider }).url;
}
