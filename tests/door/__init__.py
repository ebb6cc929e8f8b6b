"""The daemon: settings, cameras, the control process and the unit file."""
