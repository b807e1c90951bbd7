import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slugify } from '../src/slugify.js';

test('keeps tildes', () => {
  assert.equal(slugify('São Paulo'), 'sao-paulo');
});

test('keeps rings and umlauts', () => {
  assert.equal(slugify('Ångström'), 'angstrom');
});
