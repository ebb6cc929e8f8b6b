"""The workstation: everything that learns. It sees faces through the code in `edge`."""
