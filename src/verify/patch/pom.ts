import { XmlElement, XmlText, parseXml } from '@rgrove/parse-xml';

/** A POM's sections by name, each as XML without comments or layout. Properties are split by what they steer. */
export type Pom = Record<string, unknown>;

const STEERS_TESTS = /^(?!.*version$).*(test|surefire|failsafe|argLine|skip|groups|junit|includes|excludes)/i;

/** Throws where the text is not XML. */
export function parsePom(text: string): Pom {
  const sections = text.trim() === '' ? [] : elementsOf(parseXml(text).root);
  const properties = elementsOf(sections.find(({ name }) => name === 'properties'));
  const joined = (steers: boolean): string =>
    properties
      .filter(({ name }) => STEERS_TESTS.test(name) === steers)
      .map(xmlOf)
      .join('');
  return {
    ...Object.fromEntries(sections.map((section) => [section.name, xmlOf(section)])),
    properties: { tests: joined(true), others: joined(false) },
  };
}

export function writePom({ properties, ...sections }: Pom): string {
  const within = (table: unknown): string => Object.values(table as object).join('\n');
  const top = '<project xmlns="http://maven.apache.org/POM/4.0.0">';
  return `${top}\n${within(sections)}\n<properties>${within(properties)}</properties>\n</project>\n`;
}

function elementsOf(element: XmlElement | null | undefined): XmlElement[] {
  return element?.children.filter((child) => child instanceof XmlElement) ?? [];
}

function xmlOf({ name, attributes, children }: XmlElement): string {
  const escaped = (text: string): string => text.replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const given = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(value)}"`);
  const inner = children.map((child) =>
    child instanceof XmlElement ? xmlOf(child) : child instanceof XmlText ? escaped(child.text.trim()) : '',
  );
  return `<${name}${given.join('')}>${inner.join('')}</${name}>`;
}
