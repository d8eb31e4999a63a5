ui_sources += gnome.compile_resources('stacks-resources', 'stacks.gresource.xml',
                                      c_name: 'stk_stacks')
ui_sources += files(
  'dump-page.c',
  'dump-view.c',
  'keep-watching.c',
  'live-page.c',
  'page-frame.c',
  'save.c',
  'stack-card.c',
)
