"""Home Assistant, over MQTT."""
