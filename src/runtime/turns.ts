export * from '../base/turns.ts';
