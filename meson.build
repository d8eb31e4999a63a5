project('stakeout', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'io.github.stakeout.Stakeout'
cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="Stakeout"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-Wformat-security',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

# Directories are relative to the prefix, which the programs work out from their own path.
config = configuration_data()
config.set_quoted('STK_APP_ID', app_id)
config.set_quoted('STK_VERSION', meson.project_version())
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
foreach dir : ['bindir', 'datadir', 'libexecdir', 'localedir']
  config.set_quoted('STK_' + dir.to_upper(), get_option(dir))
endforeach

subdir('data')
subdir('src')
subdir('po')
if get_option('tests')
  subdir('tests')
endif
