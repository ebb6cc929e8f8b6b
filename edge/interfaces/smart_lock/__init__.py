"""The process that drives a smart lock over MQTT. It decides nothing: it follows the latch."""
