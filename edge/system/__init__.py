"""What every layer stands on: settings, paths, private files, the clock and errors."""
