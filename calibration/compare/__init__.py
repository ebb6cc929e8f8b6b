"""Methods side by side, on the same splits of a labelled folder."""
