import { errorsOf } from '../../base/errors.ts';

export const GRAPH_ERRORS = {
  'graph-cycle': 'Nodes need each other, so none of them can ever start.',
  'graph-unknown-node': 'A node needs another that the graph does not define.',
  'graph-duplicate-node': 'Two nodes have the same id. Progress is recorded by id, so each needs its own.',
  'graph-no-tests': 'Only its tests fulfil a node, so each names at least one that is committed on the base.',
  'graph-invalid':
    'A graph has nodes, and ends in one change with one verdict. So all nodes agree on `checks` and `hidden_dir`, and none is a canary or a metric’s task.',
  'graph-conflict':
    'The branch has moved since the graph’s fulfilled nodes were worked on, and conflicts with their work.',
} as const;

export const graphError = errorsOf(GRAPH_ERRORS);
