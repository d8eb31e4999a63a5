<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/stakeout/Stakeout/explorer">
    <file>answer/answer-pane.ui</file>
    <file>compare/compare-pane.ui</file>
    <file>flame/flame-view.ui</file>
    <file>report-page.ui</file>
    <file>result/guide.ui</file>
    <file>result/thread-list.ui</file>
    <file>result/thumbnail-list.ui</file>
    <file>source/source-pane.ui</file>
    <file>style.css</file>
    <file>svg/svg-pane.ui</file>
    <file>timeline/timeline-pane.ui</file>
    <file>view-tabs.ui</file>
  </gresource>
</gresources>
