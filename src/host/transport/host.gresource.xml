<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/stakeout/Stakeout/host">
    <file>bootstrap.sh</file>
  </gresource>
</gresources>
