<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/stakeout/Stakeout">
    <file>dialogs/command.ui</file>
    <file>dialogs/compare.ui</file>
    <file>dialogs/host-form.ui</file>
    <file>dialogs/hosts.ui</file>
    <file>dialogs/permission.ui</file>
    <file>dialogs/preferences.ui</file>
    <file>gtk/help-overlay.ui</file>
    <file>jobs/list.ui</file>
    <file>jobs/page.ui</file>
    <file>jobs/selection-bar.ui</file>
    <file>jobs/status.ui</file>
    <file>opening/location.ui</file>
    <file>opening/opening-page.ui</file>
    <file>recording/page.ui</file>
    <file>recording/progress-row.ui</file>
    <file>reports/notes-dialog.ui</file>
    <file>reports/page.ui</file>
    <file>window.ui</file>
    <file>style.css</file>
  </gresource>
  <gresource prefix="/io/github/stakeout/Stakeout/icons/scalable/apps">
    <file alias="io.github.stakeout.Stakeout.svg">../../data/icons/io.github.stakeout.Stakeout.svg</file>
    <file alias="io.github.stakeout.Stakeout-symbolic.svg">../../data/icons/io.github.stakeout.Stakeout-symbolic.svg</file>
  </gresource>
</gresources>
