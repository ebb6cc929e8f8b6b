"""From a frame to aligned faces: detect, track, align, and judge the picture."""
