"""The page and MQTT: a process of their own, and an ordinary client of the control socket."""
