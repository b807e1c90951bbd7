import { Command } from 'commander';
import { z } from 'zod';
import { defineCommands } from '../../src/cli/commands.ts';

const NOTICE = '<!-- Generated from the code by `npm run references`. -->';
const cell = (text) => text.replaceAll('|', '\\|');

function table(heading, rows) {
  const line = (cells) => `| ${cells.map(cell).join(' | ')} |`;
  return rows.length > 0 ? [heading, heading.map(() => '---'), ...rows].map(line).join('\n') : '';
}

const page = (...parts) => `${[NOTICE, ...parts].filter(Boolean).join('\n\n')}\n`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

export function commandReference() {
  const program = new Command('ratchet');
  defineCommands(program, () => () => undefined);
  const help = program.createHelp();
  const flagsOf = (command) =>
    table(
      ['Argument or flag', 'Meaning'],
      [
        ...help
          .visibleArguments(command)
          .map((argument) => [`\`${argument.name()}\``, help.argumentDescription(argument)]),
        ...command.options
          .filter(({ hidden }) => !hidden)
          .map((option) => [`\`${option.flags}\``, help.optionDescription(option)]),
      ],
    );
  const describe = (command) =>
    command.commands.length > 0
      ? command.commands.flatMap(describe)
      : [
          `### \`${help.commandUsage(command).replace(' [options]', '')}\``,
          sentence(command.description()),
          flagsOf(command),
        ];
  const groups = [...new Set(program.commands.map((command) => command.helpGroup()))];
  return page(
    '# Commands',
    'Every command takes these:',
    flagsOf(program),
    ...groups.flatMap((group) => [
      `## ${group.replace(/:$/, '')}`,
      ...program.commands.filter((command) => command.helpGroup() === group).flatMap(describe),
    ]),
  );
}

/** As lenient as the reader is: one value for a list, and a number where text is meant. */
export function jsonSchemaOf(schema, title, meanings = {}) {
  const generated = z.toJSONSchema(schema, { target: 'draft-7', io: 'input', unrepresentable: 'any' });
  const lenient = JSON.parse(JSON.stringify(generated), (_key, value) => {
    if (value?.maximum === Number.MAX_SAFE_INTEGER) delete value.maximum;
    if (value?.type === 'string' && value.minLength === 1) return { type: ['string', 'number', 'boolean'] };
    if (value?.shortFor) {
      const { shortFor, ...keys } = value;
      return { anyOf: [keys.properties[shortFor], keys] };
    }
    return value?.type === 'array' && !value.minItems ? { anyOf: [value.items, value] } : value;
  });
  for (const [key, property] of Object.entries(lenient.properties))
    if (meanings[key]) property.description = meanings[key].replace(/\[(.*?)\]\(.*?\)/g, '$1');
  return { title, ...lenient };
}

const anyCase = (word) => word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const spelt = (words) => ({ type: 'string', pattern: `^ *(${words.map(anyCase).join('|')}) *$` });

/** The published form also takes what the reader does: any letter case, numbers in quotes, and keys left empty. */
export function forEditors(schema) {
  const or = ({ title, description, $schema, ...own }, other) => {
    const branches = own.anyOf ?? [own];
    return { $schema, title, description, anyOf: [...branches, other] };
  };
  const orEmpty = (own) => or(own, { type: 'null' });
  const widened = JSON.parse(JSON.stringify(schema), (key, value) => {
    if (key === 'properties' || typeof value !== 'object') return value;
    if (value.enum) return or(value, spelt(value.enum));
    if (value.const === false) return or(value, spelt(['no', 'off']));
    if (value.type === 'number' || value.type === 'integer')
      return { ...value, type: [value.type, 'string'], pattern: '^ *[-+.]?[0-9]' };
    for (const [name, own] of Object.entries(value.properties ?? {}))
      if (!value.required?.includes(name)) value.properties[name] = orEmpty(own);
    if (value.additionalProperties) value.additionalProperties = orEmpty(value.additionalProperties);
    return value;
  });
  return widened.required ? widened : { ...widened, type: ['object', 'null'] };
}

/** Writes each large part that comes up more than once a single time. */
export function withDefinitions(schema) {
  const isLarge = (value) => (value?.anyOf ?? value?.properties) && JSON.stringify(value).length > 100;
  const [seen, repeated, names, definitions] = [new Set(), new Set(), new Map(), {}];
  JSON.stringify(schema, (_key, value) => {
    if (isLarge(value)) (seen.has(JSON.stringify(value)) ? repeated : seen).add(JSON.stringify(value));
    return repeated.has(JSON.stringify(value)) ? null : value;
  });
  const shared = (part) =>
    JSON.parse(
      JSON.stringify(part, (key, value) => {
        const text = JSON.stringify(value);
        if (value === part || !repeated.has(text)) return value;
        if (!names.has(text)) {
          names.set(text, `${/^\d/.test(key) ? 'form' : key}-${names.size + 1}`);
          definitions[names.get(text)] = shared(value);
        }
        return { $ref: `#/definitions/${names.get(text)}` };
      }),
    );
  return { ...shared(schema), definitions };
}

function shapeOf(schema) {
  const { anyOf, type, items, properties, additionalProperties } = schema;
  if (anyOf)
    return anyOf[1]?.items && anyOf.length === 2
      ? shapeOf(anyOf[1])
      : [...new Set(anyOf.flatMap((branch) => shapeOf(branch).split(' or ')))].join(' or ');
  if (Array.isArray(type) && type[0] === 'boolean') return '`true`, `false`';
  if (schema.enum) return schema.enum.map((word) => `\`${word}\``).join(', ');
  if ('const' in schema) return `\`${schema.const}\``;
  if (properties) return `\`{ ${Object.keys(properties).join(', ')} }\``;
  if (additionalProperties) return `by name: ${shapeOf(additionalProperties)}`;
  if (items) return `list of ${shapeOf(items)}`;
  return { integer: 'number', number: 'number', boolean: '`true`, `false`' }[type] ?? 'text';
}

/** Each section is a title, a JSON Schema of a mapping, and the meaning of every key that no earlier one has. */
export function keyReference(sections) {
  const told = new Set();
  const parts = sections.flatMap(([title, { properties }, meanings]) => {
    const rows = Object.entries(meanings).map(([key, meaning]) => [`\`${key}\``, shapeOf(properties[key]), meaning]);
    const others = Object.keys(properties).filter((key) => !meanings[key]);
    const untold = others.filter((key) => !told.has(key));
    if (untold.length > 0) throw new Error(`meanings.js lacks ${untold.join(', ')} of ${title}`);
    for (const key of Object.keys(meanings)) told.add(key);
    const shared =
      others.length > 0 && `As above, for this task alone: ${others.map((key) => `\`${key}\``).join(', ')}.`;
    return [`## ${title}`, table(['Key', 'Value', 'Meaning'], rows), shared];
  });
  return page('# Keys', '[Configuration](../configuration.md) has examples.', ...parts);
}
