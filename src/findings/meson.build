core_sources += meanings_resource
core_sources += files(
  'meaning-table.c',
  'meanings.c',
  'naming.c',
  'reading.c',
  'snapshots.c',
  'stack-groups.c',
  'stack-text.c',
)
