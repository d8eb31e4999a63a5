ui_deps += [
  dependency('gtk4', version: '>= 4.8'),
  dependency('libadwaita-1', version: '>= 1.2'),
  declare_dependency(compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ]),
]

ui_deps += declare_dependency(sources: settings_compiled)
ui_sources += gnome.compile_resources('shell-resources', 'shell.gresource.xml', c_name: 'stk_shell')
ui_sources += files(
  'application.c',
  'compat.c',
  'copy-line.c',
  'dialogs/command.c',
  'dialogs/compare.c',
  'dialogs/file-row.c',
  'dialogs/host-form.c',
  'dialogs/hosts.c',
  'dialogs/permission.c',
  'dialogs/preferences.c',
  'job-actions.c',
  'jobs/columns.c',
  'jobs/describe.c',
  'jobs/details.c',
  'jobs/fleet-summary.c',
  'jobs/item.c',
  'jobs/list.c',
  'jobs/model.c',
  'jobs/page.c',
  'jobs/selection-bar.c',
  'jobs/status.c',
  'local-path.c',
  'opening/location.c',
  'opening/opening-page.c',
  'opening/recent.c',
  'page-stack.c',
  'recording/conclusion.c',
  'recording/output-view.c',
  'recording/page.c',
  'recording/presence.c',
  'recording/progress-list.c',
  'reports/finder.c',
  'reports/notes-dialog.c',
  'reports/page.c',
  'settings.c',
  'window.c',
)

subdir('explorer')
subdir('stacks')
