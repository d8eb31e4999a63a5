# build-aux/update-translations writes POTFILES and the template.
i18n.gettext(meson.project_name(), preset: 'glib', data_dirs: '.')
