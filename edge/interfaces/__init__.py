"""The command line, the page, MQTT, setup and the doctor. They parse, call and show."""
