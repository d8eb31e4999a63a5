core_sources += files(
  'error.c',
  'input/call-graph.c',
  'input/calls.c',
  'input/decimal.c',
  'input/estimate.c',
  'input/feed.c',
  'input/frames.c',
  'input/head.c',
  'input/index-paths.c',
  'input/json-pull.c',
  'input/json-tokens.c',
  'input/labels.c',
  'input/marshal.c',
  'input/preamble.c',
  'input/reader.c',
  'input/samples.c',
  'input/text-table.c',
  'input/thread-keys.c',
  'input/units.c',
  'read-options.c',
  'read.c',
  'readers/austin.c',
  'readers/callgrind.c',
  'readers/chrome-trace.c',
  'readers/collapsed.c',
  'readers/dump-json.c',
  'readers/dump-text.c',
  'readers/dump.c',
  'readers/firefox-document.c',
  'readers/firefox.c',
  'readers/flame-svg.c',
  'readers/perf-data.c',
  'readers/perf-script.c',
  'readers/pstats.c',
  'readers/samply-symbols.c',
  'readers/scope-json.c',
  'readers/scope-run.c',
  'readers/speedscope-document.c',
  'readers/speedscope.c',
  'readers/stack-line.c',
  'readers/svg-boxes.c',
  'readers/trace-event.c',
  'write.c',
  'writers/collapsed.c',
  'writers/csv.c',
  'writers/dump.c',
  'writers/marked-tree.c',
  'writers/picture.c',
  'writers/sink.c',
  'writers/speedscope.c',
  'writers/spelling.c',
  'writers/svg.c',
)
core_sources += gnome.compile_resources('formats-resources', 'formats.gresource.xml',
                                        c_name: 'stk_formats')
core_deps += [
  dependency('cairo-pdf'),
  dependency('librsvg-2.0', version: '>= 2.54'),
  dependency('yajl', version: '>= 2.1'),
]

hdf5 = dependency('hdf5', language: 'c', required: get_option('hdf5'))
lzf = dependency('liblzf', required: get_option('hdf5'))
if hdf5.found() and lzf.found()
  core_sources += files('readers/hdf5-file.c', 'readers/scope-hdf5.c')
  core_deps += [hdf5, lzf]
else
  core_sources += files('readers/scope-hdf5-absent.c')
endif
