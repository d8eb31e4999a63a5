settings_schema = files(app_id + '.gschema.xml')
install_data(settings_schema, install_dir: get_option('datadir') / 'glib-2.0' / 'schemas')

# The uninstalled window looks for the compiled schema one folder up.
settings_compiled = custom_target(
  input: settings_schema,
  output: 'compiled.stamp',
  capture: true,
  command: ['glib-compile-schemas', '--strict', '--targetdir=@OUTDIR@/..', '@CURRENT_SOURCE_DIR@'],
)
