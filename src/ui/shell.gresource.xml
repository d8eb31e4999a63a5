<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/stakeout/Stakeout">
    <file>opening/opening-page.ui</file>
    <file>window.ui</file>
  </gresource>
</gresources>
