<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/stakeout/Stakeout/stacks">
    <file preprocess="xml-stripblanks">dump-page.ui</file>
    <file preprocess="xml-stripblanks">dump-view.ui</file>
    <file preprocess="xml-stripblanks">live-page.ui</file>
    <file preprocess="xml-stripblanks">page-frame.ui</file>
    <file preprocess="xml-stripblanks">stack-card.ui</file>
    <file>stacks.css</file>
  </gresource>
</gresources>
