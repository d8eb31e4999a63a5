<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="stakeout">
  <enum id="io.github.stakeout.Stakeout.Mode">
    <value nick="wall" value="0"/>
    <value nick="cpu" value="1"/>
    <value nick="gil" value="2"/>
  </enum>
  <schema id="io.github.stakeout.Stakeout" path="/io/github/stakeout/Stakeout/">
    <key name="duration" type="u">
      <range min="0" max="86400"/>
      <default>30</default>
      <summary>Length of a recording in seconds, or 0 to record until stopped</summary>
    </key>
    <key name="rate" type="u">
      <range min="0" max="1000"/>
      <default>0</default>
      <summary>Samples a second, or 0 for a rate that py-spy can keep</summary>
    </key>
    <key name="mode" enum="io.github.stakeout.Stakeout.Mode">
      <default>'wall'</default>
      <summary>Which threads are sampled: all, those that run, or the one that holds the GIL</summary>
    </key>
    <key name="native" type="b">
      <default>false</default>
      <summary>Record native frames, which pauses the process for each sample</summary>
    </key>
    <key name="blocking" type="b">
      <default>false</default>
      <summary>Record exact stacks, which pauses the process for each sample</summary>
    </key>
    <key name="svg-record" type="b">
      <default>false</default>
      <summary>Keep py-spy’s own SVG as the record</summary>
    </key>
    <key name="save-arguments" type="b">
      <default>false</default>
      <summary>Keep all arguments in reports, except those that look like secrets</summary>
    </key>
    <key name="reports-folder" type="s">
      <default>''</default>
      <summary>Where reports are saved</summary>
      <description>When empty: the current directory if Stakeout was started from a terminal, else “Stakeout” in the documents folder.</description>
    </key>
    <key name="py-spy" type="s">
      <default>''</default>
      <summary>Path of py-spy, or empty to look for it</summary>
    </key>
    <key name="hosts" type="as">
      <default>[]</default>
      <summary>Other machines whose processes are listed</summary>
    </key>
    <key name="recent-reports" type="as">
      <default>[]</default>
      <summary>URIs of recently opened reports, newest first</summary>
    </key>
    <key name="show-details" type="b">
      <default>true</default>
      <summary>Whether the selected process’s details are shown</summary>
    </key>
    <key name="window-width" type="i">
      <default>1180</default>
      <summary>Window width</summary>
    </key>
    <key name="window-height" type="i">
      <default>740</default>
      <summary>Window height</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
  </schema>
</schemalist>
