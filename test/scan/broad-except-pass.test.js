import { pinRule } from './cases.js';

const python = (statement, caught, handling = 'pass') => ({
  'a.py': [
    `def save(a):\n    ${statement}\n`,
    `def save(a):\n    try:\n        ${statement}\n    except${caught}:\n        ${handling}\n`,
  ],
});

pinRule('broad_except_pass', {
  review: [
    ['a bare except around old code', python('validate(a)', '')],
    ['except Exception around old code', python('a = validate(a)', ' Exception as e', '...')],
    ['other work beside clean-up', python('validate(a); a.close()', ' Exception')],
    ['suppress(Exception)', { 'a.py': 'from contextlib import suppress\nwith suppress(Exception):\n    validate()' }],
    ['an empty catch around old code', { 'a.js': ['validate(a);', 'try {\nvalidate(a);\n} catch { /* fine */ }'] }],
    ['an empty Java catch', { 'A.java': 'class A { void a() { try { validate(); } catch (Exception e) {} } }' }],
    ['a bare recover', { 'a.go': 'package a\nfunc A() {\n defer func() { _ = recover() }()\n validate()\n}' }],
    ['a dropped catch_unwind', { 'a.rs': 'fn a() { let _ = std::panic::catch_unwind(|| { validate(); }); }' }],
    [
      'a swallowed assertion',
      { 'test_a.py': 'def test_a():\n    try:\n        assert a()\n    except AssertionError:\n        pass' },
    ],
  ],
  note: [
    ['clean-up', python('a.close()', ' Exception')],
    ['clean-up of a promise', { 'a.js': 'await rm(path).catch(() => {});' }],
    ['a new attempt with a fallback', { 'a.js': 'function a(t) { try { return JSON.parse(t); } catch {} return t; }' }],
  ],
  clean: [
    ['a narrow except', python('validate(a)', ' KeyError')],
    ['a handled error', python('validate(a)', ' Exception', 'log.exception(a)')],
    ['a narrow Java catch', { 'A.java': 'class A { void a() { try { b(); } catch (NumberFormatException e) {} } }' }],
    [
      'a recover that reports',
      {
        'a.go':
          'package a\nfunc A() (err error) {\n defer func() { if r := recover(); r != nil { err = wrap(r) } }()\n}',
      },
    ],
    ['a catch_unwind that is used', { 'a.rs': 'fn a() -> bool { std::panic::catch_unwind(|| b()).is_ok() }' }],
    ['clean-up in a test', { 'a.test.js': 'try { rmSync(dir); } catch {}' }],
  ],
});
