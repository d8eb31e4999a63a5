subdir('demo')
subdir('meanings')
subdir('report-schema')
subdir('settings')

datadir = get_option('datadir')
po_dir = meson.project_source_root() / 'po'
install_dirs = {
  'BINDIR': get_option('prefix') / get_option('bindir'),
  'LIBEXECDIR': get_option('prefix') / get_option('libexecdir'),
}

i18n.merge_file(
  input: configure_file(input: app_id + '.policy.in', output: '@PLAINNAME@',
                        configuration: install_dirs),
  output: app_id + '.policy',
  po_dir: po_dir,
  data_dirs: po_dir,
  install: true,
  install_dir: datadir / 'polkit-1/actions',
)

foreach program : get_option('gui') ? ['stakeout', 'stakeout-cli'] : ['stakeout-cli']
  install_man('man' / program + '.1')
  install_data('completion' / program + '.bash', rename: program,
               install_dir: datadir / 'bash-completion/completions')
  install_data('completion' / program + '.zsh', rename: '_' + program,
               install_dir: datadir / 'zsh/site-functions')
  install_data('completion' / program + '.fish', install_dir: datadir / 'fish/vendor_completions.d')
endforeach

if not get_option('gui')
  subdir_done()
endif

i18n.merge_file(
  type: 'desktop',
  input: configure_file(input: app_id + '.desktop.in', output: '@PLAINNAME@',
                        configuration: install_dirs),
  output: app_id + '.desktop',
  po_dir: po_dir,
  install: true,
  install_dir: datadir / 'applications',
)
i18n.merge_file(input: app_id + '.metainfo.xml.in', output: app_id + '.metainfo.xml',
                po_dir: po_dir, install: true, install_dir: datadir / 'metainfo')
i18n.merge_file(input: app_id + '.mime.xml.in', output: app_id + '.xml',
                po_dir: po_dir, install: true, install_dir: datadir / 'mime/packages')
configure_file(input: app_id + '.service.in', output: app_id + '.service',
               configuration: install_dirs, install_dir: datadir / 'dbus-1/services')

install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data('icons' / app_id + '-symbolic.svg',
             install_dir: datadir / 'icons/hicolor/symbolic/apps')

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: true,
  update_desktop_database: true,
  update_mime_database: true,
)
