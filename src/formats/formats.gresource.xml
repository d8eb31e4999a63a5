<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/stakeout/Stakeout/formats">
    <file alias="flame-graph.js">writers/flame-graph.js</file>
  </gresource>
</gresources>
