<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/stakeout/Stakeout">
    <file>meanings.txt</file>
  </gresource>
</gresources>
