"""From folders of photos to the faces that will be enrolled."""
