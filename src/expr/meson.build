library_sources += files(
  'collect.c',
  'evaluate.c',
  'facts.c',
  'format.c',
  'memo.c',
  'model.c',
  'pool.c',
  'rules.c',
  'substitute.c',
  'term.c',
  'wide.c',
)
