// Holds the fake's traffic to GitHub's published OpenAPI description.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const file = createRequire(import.meta.url).resolve('@octokit/openapi/generated/api.github.com.json');
const spec = JSON.parse(readFileSync(file, 'utf8'));

function resolved(node) {
  return node?.$ref
    ? resolved(
        node.$ref
          .split('/')
          .slice(1)
          .reduce((parent, key) => parent[key], spec),
      )
    : node;
}

/** A request must have every required field. The fake's answers leave out those that Ratchet does not read. */
function misfits(value, reference, at, isWhole) {
  const schema = resolved(reference);
  const choices = schema.oneOf ?? schema.anyOf;
  if (value === undefined || (value === null && schema.nullable)) return [];
  if (choices && !schema.properties) {
    const tried = choices.map((choice) => misfits(value, choice, at, isWhole));
    return tried.find((faults) => faults.length === 0) ?? tried[0];
  }
  const parts = (schema.allOf ?? [schema]).map(resolved);
  const type =
    value === null ? 'null' : Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
  if (schema.type && schema.type !== type) return [`${at} is ${type}, not ${schema.type}`];
  if (schema.enum && !schema.enum.includes(value)) return [`${at} cannot be ${value}`];
  if (type === 'array') return value.flatMap((item) => misfits(item, schema.items, `${at}[]`, isWhole));
  if (type !== 'object') return [];
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  const absent = isWhole ? (schema.required ?? []).filter((key) => !(key in value)) : [];
  return [
    ...absent.map((key) => `${at} lacks ${key}`),
    ...Object.entries(value).flatMap(([key, inner]) =>
      properties[key] ? misfits(inner, properties[key], `${at}.${key}`, isWhole) : `${at} has no ${key}`,
    ),
  ];
}

/** Where one exchange departs from the description. */
export function departures(template, { method, query, json }, answer) {
  const at = `${method} ${template}`;
  const operation = spec.paths[template]?.[method.toLowerCase()];
  if (!operation) return [`${at} does not exist`];
  const parameters = (operation.parameters ?? []).map(resolved).filter((parameter) => parameter.in === 'query');
  const querySchema = { properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])) };
  const typed = Object.entries(query).map(([name, value]) => [name, /^\d+$/.test(value) ? Number(value) : value]);
  const schemaOf = (message) => resolved(message)?.content?.['application/json']?.schema ?? {};
  if (!operation.responses[answer.status]) return [`${at} never answers ${answer.status}`];
  return [
    ...misfits(Object.fromEntries(typed), querySchema, `${at} query`, true),
    ...misfits(json, schemaOf(operation.requestBody), `${at} body`, true),
    ...misfits(answer.json, schemaOf(operation.responses[answer.status]), `${at} answer`, false),
  ];
}
