"""From a frame to a verdict: camera, detection, features, liveness, scoring, visit."""
