"""An OSDP reader on RS-485, through libosdp."""
