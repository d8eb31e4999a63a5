#!/bin/sh
# Runs a command with a display and a session bus of its own.
export GSK_RENDERER=cairo GDK_DEBUG=gl-disable GSETTINGS_BACKEND=memory GIO_USE_VFS=local \
  GTK_A11Y=none ADW_DISABLE_PORTAL=1
exec xvfb-run -a -s '-screen 0 1280x800x24' dbus-run-session -- "$@"
