"""YuNet, freed from the 640×640 input that its file declares."""

import onnx


def convert(published: bytes) -> bytes:
    model = onnx.load_from_string(published)
    _, _, height, width = model.graph.input[0].type.tensor_type.shape.dim
    height.dim_param, width.dim_param = "height", "width"
    for output in model.graph.output:
        output.type.tensor_type.shape.dim[1].dim_param = f"{output.name}_cells"
    del model.graph.value_info[:]
    return bytes(model.SerializeToString())
