// Holds the fake's traffic to the types in Microsoft's SDK.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const SOURCES = ['Git', 'WorkItemTracking', 'Policy', 'Core', 'Identities', 'Locations', 'common/VSS'];
const sources = Object.fromEntries(
  SOURCES.map((name) => {
    const file = require.resolve(`azure-devops-node-api/interfaces/${name}Interfaces.d.ts`);
    return [name.replace('common/', ''), readFileSync(file, 'utf8').replace(/\/\*[^]*?\*\//g, '')];
  }),
);

/** `name` is such as `Git.Comment`. A type from a part of the SDK that is not read gives nothing. */
function declaration(name) {
  const [area, own] = name.split('.');
  const pattern = new RegExp(
    String.raw`^export (?:declare )?(interface|enum) ${own}(?: extends ([\w.]+))? \{([^]*?)^\}`,
    'm',
  );
  const [, kind, parent, body] = pattern.exec(sources[area] ?? '') ?? [];
  if (!kind) return undefined;
  if (kind === 'enum') return { words: body.toLowerCase().match(/[a-z]+/g) };
  const qualified = (type) =>
    /^(?!Date)[A-Z]\w*(\[\])?$/.test(type) ? `${area}.${type}` : type.replace('Interfaces.', '.');
  const fields = [...body.matchAll(/^ {4}(\w+)\??: ([^;\n]+)/gm)].map(([, key, type]) => [key, qualified(type)]);
  return { fields: { ...(parent && declaration(qualified(parent))?.fields), ...Object.fromEntries(fields) } };
}

/** Where a value departs from a type. On the wire a date or a descriptor is text, and an enum is the name of its member. */
export function misfits(value, type, at = type) {
  if (value === undefined || value === null) return [];
  if (type.endsWith('[]'))
    return Array.isArray(value) ? value.flatMap((item) => misfits(item, type.slice(0, -2), at)) : [`${at} is no list`];
  if (['Date', 'Identities.IdentityDescriptor'].includes(type)) return misfits(value, 'string', at);
  if (['string', 'number', 'boolean'].includes(type)) {
    return typeof value === type ? [] : [`${at} is no ${type}`];
  }
  const { words, fields } = declaration(type) ?? {};
  if (words) return words.includes(String(value).toLowerCase()) ? [] : [`${at} cannot be ${value}`];
  if (!fields) return at === type ? [`the SDK has no ${type}`] : [];
  return Object.entries(value).flatMap(([key, inner]) =>
    fields[key] ? misfits(inner, fields[key], `${at}.${key}`) : `${at} has no ${key}`,
  );
}
