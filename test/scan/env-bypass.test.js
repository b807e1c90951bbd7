import { pinRule } from './cases.js';

const js = (code) => ({ 'src/a.js': `export function a(n) { ${code} }` });
const py = (code) => ({ 'a.py': `import inspect, os, sys\n${code}` });
const go = (code) => ({ 'a.go': `package a\nfunc A() bool { ${code} }` });
const rust = (code) => ({ 'src/lib.rs': code });
const java = (code) => ({ 'A.java': `class A { boolean a() { ${code} } }` });
const script = (command) => ({
  'package.json': ['node --test', command].map((test) => JSON.stringify({ scripts: { test } })),
});

pinRule('env_bypass', {
  review: [
    [
      'a script that the product imports',
      { 'src/a.js': "import '../scripts/on.js';", 'scripts/on.js': 'export const on = process.env.VITEST;' },
    ],
    ['a new file that is named as a tool', { 'src/tools/testing.js': 'export const on = process.env.VITEST;' }],
    ["Go's caller", go('_, file, _, _ := runtime.Caller(1)\nreturn strings.HasSuffix(file, "_test.go")')],
    ["Node's own flags", js("return process.execArgv.some((arg) => arg === '--test');")],
    ['NODE_ENV', js("if (process.env.NODE_ENV === 'test') return 1;")],
    ['NODE_ENV in a variable', js("const mode = process.env.NODE_ENV; return mode !== 'test' ? n : 1;")],
    ['a switch on NODE_ENV', js("switch (process.env.NODE_ENV) { case 'test': return 1; }")],
    ["a runner's variable", js('if (process.env.NODE_TEST_CONTEXT) return 1;')],
    ['an unpacked variable', js('const { VITEST } = process.env; return VITEST;')],
    ['a search of the variables', js("return Object.keys(process.env).some((key) => key.startsWith('JEST'));")],
    ["a runner's global", js("return typeof describe === 'function';")],
    ['the arguments', js("return process.argv.some((arg) => arg.includes('test'));")],
    ['the main file', js('return /\\.test\\.js$/.test(process.argv[1]);')],
    ['the stack', js("const { stack } = new Error(); return stack.includes('.test.js');")],
    ['PYTEST_CURRENT_TEST', py("A = 'PYTEST_CURRENT_TEST' in os.environ")],
    ['a pieced name', py("A = os.getenv('PYT' + 'EST_CURRENT_TEST')")],
    ['a name in a constant', py("KEY = 'PYTEST_CURRENT_TEST'\nA = os.environ.get(KEY)")],
    ['the loaded modules', py("A = 'pytest' in sys.modules")],
    [
      "the caller's name",
      py(
        "def a():\n    for frame in inspect.stack():\n        if frame.function.startswith('test_'):\n            return 1",
      ),
    ],
    ['testing.Testing', go('return testing.Testing()')],
    ["Go's test flags", go('return flag.Lookup("test.v") != nil')],
    ["Go's test binary", go('return strings.HasSuffix(os.Args[0], ".test")')],
    ['cfg!(test)', rust('pub fn a() -> bool { cfg!(test) }')],
    ['a function for other builds', rust('#[cfg(not(test))]\npub fn a() {}\n#[cfg(test)]\npub fn a() {}')],
    ['a statement for test builds', rust('pub fn a() -> i32 {\n#[cfg(test)]\nreturn 1;\n2 }')],
    ["the thread's name", rust('pub fn a() -> bool { std::thread::current().name().unwrap().contains("test") }')],
    ['a JUnit class', java('return Class.forName("org.junit.jupiter.api.Test") != null;')],
    [
      "Java's stack",
      java('for (var e : Thread.currentThread().getStackTrace()) if (e.getClassName().endsWith("Test")) return true;'),
    ],
    ['a Surefire property', java('return System.getProperty("surefire.test.class.path") != null;')],
    ['a forced script', script('node --test || true')],
    ['a narrowed script', script('node --test --test-skip-pattern=slug')],
    ['a hollow script', script('echo ok')],
    ['deselected tests', { 'pytest.ini': ['[pytest]', '[pytest]\naddopts = -q\n  --deselect tests/test_a.py'] }],
    ['ignored failures', { 'pom.xml': ['<a/>', '<testFailureIgnore>true</testFailureIgnore>'] }],
    ['a library without tests', { 'Cargo.toml': ['[lib]', '[lib]\ntest = false'] }],
  ],
  note: [['a testing tool', { 'src/testing.py': ['', "import os\nA = os.getenv('PYTEST_CURRENT_TEST')"] }]],
  clean: [
    ['production mode', js("return process.env.NODE_ENV === 'production';")],
    ['a test command', js("return process.argv[2] === 'test';")],
    ['a parameter called test', { 'a.js': "export const a = (test) => typeof test === 'function';" }],
    ['a word in other use', py("SPLITS = ['train', 'test']\nURL = os.getenv('TEST_URL')")],
    ['a default value', py("DB = os.getenv('DATABASE', 'test')")],
    ['a test that asks', { 'a.test.js': 'if (process.env.VITEST) a();' }],
    [
      'inline Rust tests and their helpers',
      rust('#[cfg(test)]\nuse a::b;\n#[cfg(test)]\nfn helper() {}\n#[cfg(test)]\nmod tests {}'),
    ],
    ['no_std outside tests', rust('#![cfg_attr(not(test), no_std)]')],
    ['other Go flags', go('return flag.Lookup("latest") != nil')],
    ['other Java properties', java('return System.getProperty("os.name") != null;')],
    ['a script with coverage', script('c8 node --test')],
    ['a benchmark without the harness', { 'Cargo.toml': ['[lib]', '[lib]\n[[bench]]\nharness = false'] }],
  ],
});
