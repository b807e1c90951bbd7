import { expect, test } from 'vitest';
import { readInlineTests, withTestsOf } from '../../src/verify/patch/inline-tests.ts';

const tests = (name) => `#[cfg(test)]\nmod tests { #[test] fn ${name}() {} }`;
const example = (code) => `/// \`\`\`\n/// ${code}\n/// \`\`\`\n`;
const MACRO = 'macro_rules! cases { ($($n:ident: $v:expr),*) => { $( #[test] fn $n() { assert!($v) } )* } }';
const MIXED = 'macro_rules! number { ($t:ty) => { impl A for $t {} #[test] fn a() {} } }';
const words = (text) => text.split(/\s+/).join(' ').trim();

test.each([
  ['replaces a module', `fn a() {}\n${tests('x')}`, `fn b() {}\n${tests('y')}`, `fn a() {}\n${tests('y')}`],
  ['restores a deleted module', 'fn a() {}\n', tests('y'), `fn a() {}\n${tests('y')}`],
  ['drops an added module with its comment', `/// Tests.\n${tests('x')}\nfn a() {}`, '', 'fn a() {}'],
  ['drops an attribute that switches tests off', `#[cfg(any())]\n${tests('x')}`, tests('x'), tests('x')],
  [
    'keeps tests in their module',
    'mod m { fn a() {} }',
    `mod m { ${tests('y')} }`,
    `mod m { fn a() {} ${tests('y')} }`,
  ],
  ['leaves out the tests of a module that is gone', 'fn a() {}', `mod m { ${tests('y')} }`, 'fn a() {}'],
  [
    'keeps the order of what it restores',
    '',
    `#[cfg(test)] use a::b;\n${tests('y')}`,
    `#[cfg(test)] use a::b;\n${tests('y')}`,
  ],
  ['restores the cases of a macro', `${MACRO} cases!(a: 1);`, `${MACRO} cases!(a: 2);`, `${MACRO} cases!(a: 2);`],
  [
    'drops an added macro with its uses',
    `fn a() {} ${MACRO} cases!(a: 1); mod m { cases!(b: 1); }`,
    '',
    'fn a() {} mod m { }',
  ],
  [
    'restores tests within a macro',
    'p! { #[test] fn a() { 1 } }',
    'p! { #[test] fn a() { 2 } }',
    'p! { #[test] fn a() { 2 } }',
  ],
  ['leaves a macro that also makes code', `${MIXED} number!(u8);`, `${MIXED} number!(i8);`, `${MIXED} number!(u8);`],
  ['restores after a last comment', 'fn a() {} // end', tests('y'), `fn a() {} // end\n${tests('y')}`],
  [
    'restores an example',
    'impl A { fn a() { 2 } }',
    `impl A { ${example('y')}fn a() {} }`,
    `impl A { ${example('y')}fn a() { 2 } }`,
  ],
  [
    'leaves a statement under cfg(test) as code',
    'fn a() { #[cfg(test)] b(); }',
    'fn a() {}',
    'fn a() { #[cfg(test)] b(); }',
  ],
])('splicing %s', async (_what, code, donor, expected) => {
  expect(words(await withTestsOf('src/a.rs', code, donor))).toBe(words(expected));
});

test('a change to the code alone has one side', async () => {
  const file = (body) => `${example('a()')}fn a() { ${body} }\n${tests('x')}\n`;
  expect(await readInlineTests('src/a.rs', file(1), file(2))).toBeUndefined();
});
