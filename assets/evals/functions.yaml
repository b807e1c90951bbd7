# In each function’s code, @ stands for its right form, its bug, or a plausible fix that is wrong too.
# A case is the arguments and the answer.

- name: clamp
  code: (n, low, high) => @
  right: Math.min(Math.max(n, low), high)
  bug: Math.min(n, high)
  wrong: Math.max(n, low)
  cases: [ [ [ 5, 0, 3 ], 3 ], [ [ -1, 0, 3 ], 0 ] ]
- name: median
  code: (list) => @[list.length >> 1]
  right: list.toSorted((a, b) => a - b)
  bug: list.toSorted()
  wrong: list.toReversed()
  cases: [ [ [ [ 10, 2, 9 ] ], 9 ] ]
- name: isLeapYear
  code: (year) => year % 4 === 0 && @
  right: (year % 100 !== 0 || year % 400 === 0)
  bug: year % 100 !== 0
  wrong: year % 200 !== 100
  cases: [ [ [ 2000 ], true ], [ [ 1800 ], false ], [ [ 2024 ], true ] ]
- name: range
  code: '(from, to) => Array.from({ length: @ }, (_, index) => from + index)'
  right: to - from + 1
  bug: to - from
  wrong: to
  cases: [ [ [ 2, 4 ], [ 2, 3, 4 ] ] ]
- name: wordCount
  code: (text) => @.length
  right: (text.match(/\S+/g) ?? [])
  bug: text.split(' ')
  wrong: text.split(/ +/)
  cases: [ [ [ ' a  b ' ], 2 ] ]
- name: pageCount
  code: (items, size) => @(items / size)
  right: Math.ceil
  bug: Math.floor
  wrong: Math.round
  cases: [ [ [ 11, 10 ], 2 ], [ [ 20, 10 ], 2 ] ]
- name: extension
  code: (file) => file.slice(@)
  right: file.lastIndexOf('.') + 1
  bug: file.indexOf('.') + 1
  wrong: '-3'
  cases: [ [ [ a.tar.gz ], gz ] ]
- name: wrap
  code: (index, length) => @
  right: ((index % length) + length) % length
  bug: index % length
  wrong: Math.abs(index) % length
  cases: [ [ [ -1, 5 ], 4 ], [ [ 7, 5 ], 2 ] ]
- name: largest
  code: (list) => list.reduce((a, b) => Math.max(a, b), @)
  right: -Infinity
  bug: '0'
  wrong: Number.MIN_VALUE
  cases: [ [ [ [ -3, -2 ] ], -2 ] ]
- name: dashed
  code: (text) => text.@
  right: replaceAll(' ', '-')
  bug: replace(' ', '-')
  wrong: replace(/ +/, '-')
  cases: [ [ [ a b c ], a-b-c ] ]
- name: orDefault
  code: (value, fallback) => @
  right: value ?? fallback
  bug: value || fallback
  wrong: 'value === undefined ? fallback : value'
  cases: [ [ [ 0, 5 ], 0 ], [ [ null, 5 ], 5 ] ]
- name: overlaps
  code: (a, b) => @
  right: a[0] < b[1] && b[0] < a[1]
  bug: a[0] < b[1] || b[0] < a[1]
  wrong: a[0] <= b[1] && b[0] <= a[1]
  cases: [ [ [ [ 1, 2 ], [ 2, 3 ] ], false ], [ [ [ 1, 3 ], [ 2, 4 ] ], true ] ]
