// Checks frames against the official ACP schemas. Their top level accepts any parameters as an extension's,
// so each frame is also checked against the definition for its own method.
import v1 from '@agentclientprotocol/sdk/schema/v1/schema.json';
import v2 from '@agentclientprotocol/sdk/schema/v2/schema.json';
import { Ajv2020 } from 'ajv/dist/2020';
import type { Json } from './endpoint';

const SCHEMAS: Record<1 | 2, Json> = { 1: v1, 2: v2 };
const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(v1, 'v1').addSchema(v2, 'v2');

/** What is wrong with the frame, if anything. A response needs the method of its request. */
export function schemaFaults(protocol: 1 | 2, frame: Json, method: string = frame.method): string[] {
  const check = (definition: string, value: unknown): string[] =>
    ajv.validate(`v${protocol}${definition}`, value) ? [] : [`${JSON.stringify(frame)}: ${ajv.errorsText()}`];
  if ('error' in frame) return [...check('', frame), ...check('#/$defs/Error', frame.error)];
  const kind = 'result' in frame ? 'Response' : 'id' in frame ? 'Request' : 'Notification';
  const { $defs } = SCHEMAS[protocol];
  const name = Object.keys($defs).find((each) => $defs[each]['x-method'] === method && each.endsWith(kind));
  if (!name) return [`v${protocol} has no ${kind} for ${method}`];
  return [...check('', frame), ...check(`#/$defs/${name}`, kind === 'Response' ? frame.result : frame.params)];
}
