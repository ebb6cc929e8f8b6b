"""How every interface reaches the service: by the control socket, or in its own process."""
