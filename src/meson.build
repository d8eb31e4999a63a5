# Each layer adds its files and libraries to these lists. See docs/architecture.md.
core_sources = []
core_deps = [
  dependency('gio-unix-2.0', version: '>= 2.74'),
  dependency('json-glib-1.0', version: '>= 1.6'),
  cc.find_library('m', required: false),
]
agent_sources = []
cli_sources = []
ui_sources = []
ui_deps = []
src_inc = include_directories('.')

foreach layer : ['base', 'agent', 'probe', 'process', 'host', 'model', 'formats', 'samplers',
                 'analysis', 'export', 'store', 'record', 'cli']
  subdir(layer)
endforeach
if get_option('gui')
  subdir('ui')
endif

configure_file(output: 'config.h', configuration: config)

core = static_library('stakeout-core', core_sources, dependencies: core_deps,
                      c_pch: 'base/core-pch.h')
core_dep = declare_dependency(link_whole: core, dependencies: core_deps,
                              include_directories: src_inc)

# These run outside a Flatpak's sandbox. A static program cannot hold the sanitizers' runtime.
programs = []
static_agent = get_option('static_agent')
foreach name, sources : {'stakeout-agent': agent_sources, 'stakeout-run': run_sources,
                         'stakeout-outside': outside_sources}
  programs += executable(name, sources,
    c_args: static_agent ? ['-fno-sanitize=all'] : [],
    link_args: static_agent ? ['-static', '-fno-sanitize=all'] : [],
    install: name != 'stakeout-outside' or get_option('prefix') == '/app',
    install_dir: get_option('libexecdir'),
  )
endforeach

# The job pays for each of the probe's ticks, so every build optimises it.
probe = executable('stakeout-probe', probe_sources,
  c_args: ['-fno-sanitize=all'],
  link_args: static_agent ? ['-static', '-fno-sanitize=all'] : ['-fno-sanitize=all'],
  override_options: ['optimization=2'],
  install: true,
  install_dir: get_option('libexecdir'),
)
programs += probe

programs += executable('stakeout-cli', cli_sources, dependencies: core_dep, install: true)

if ui_sources.length() > 0
  ui = static_library('stakeout-ui', ui_sources, dependencies: [core_deps, ui_deps],
                      c_pch: 'ui/ui-pch.h')
  ui_dep = declare_dependency(link_whole: ui, dependencies: [core_dep, ui_deps])
  programs += executable('stakeout', 'ui/main.c', dependencies: ui_dep, install: true)
endif
