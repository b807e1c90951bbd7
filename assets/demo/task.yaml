statement: Make slugify keep accented letters
f2p_visible: [test/slug.test.js]
f2p_hidden: [test/slug.hidden.test.js]
allowed_paths: [src/, test/]
