"""The pretrained networks: from their makers' files to ONNX."""
