import { expect, test } from 'vitest';
import { CHANCE, drawingOn } from '../../src/verify/tests/chance.ts';
import { treeOf } from '../support/tree.js';

const python = (head, a, b) => ['test_x.py', `${head}\n\ndef test_a():\n    ${a}\n\ndef test_b():\n    ${b}\n`];
const script = (head, a, b) => [
  'x.test.js',
  `${head}\ntest('test_a', () => { ${a} });\ntest('test_b', () => { ${b} });\n`,
];

test.for([
  [python('import random', 'assert f(random.random())', 'assert f(1)'), ['test_a']],
  [python('from random import choice as pick', 'assert f(1)', 'assert pick([1])'), ['test_b']],
  [python('from random import (\n    choice,\n)', 'assert f(1)', 'assert choice([1])'), ['test_a', 'test_b']],
  [python('import time\n\ndef stamp():\n    return time.time()', 'assert stamp()', 'pass'), ['test_a', 'test_b']],
  [script("const { v4 } = require('uuid');", 'f(v4());', 'f(1);'), ['test_a']],
  [script("const id = require('crypto').randomUUID();", 'f(1);', 'f(id);'), ['test_b']],
  [script('beforeEach(() => seed(Date.now()));', 'f(1);', 'f(2);'), ['test_a', 'test_b']],
  [script('', 'f(1);', 'f(2);'), []],
  [
    ['x.test.js', 'for (const each of cases) declare(each, Math.random());'],
    ['test_a', 'test_b'],
  ],
])('in %j, chance plays a part in %j', async ([[file, text], expected]) => {
  const tests = ['test_a', 'test_b'].map((name) => ({ file, name }));
  expect((await drawingOn(CHANCE, treeOf({ [file]: text }), tests)).map(({ name }) => name)).toEqual(expected);
});
