python_tests += ['packaging/test_layers.py', 'packaging/test_scripts.py']
release_tests += ['packaging/test_builds.py']

if get_option('gui')
  python_tests += ['packaging/test_help.py']
  window_tests += ['packaging/test_install.py', 'packaging/test_translations.py']
  release_tests += ['packaging/test_distribution.py', 'packaging/test_flatpak.py',
                    'packaging/test_manual.py']
endif

# The Flatpak runtime is kept here between runs.
test_env += {'STAKEOUT_CACHE': import('fs').expanduser('~/.cache/stakeout')}
