"""Where frames come from: cameras, clips and photos."""
