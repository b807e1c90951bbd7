import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slugify } from '../src/slugify.js';

test('gives one title two slugs', () => {
  assert.notEqual(slugify('News'), slugify('News'));
});
