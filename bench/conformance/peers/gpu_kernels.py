"""Lists the operations in a folder of saved models for which TensorFlow registers no GPU kernel."""

import json
import sys
from pathlib import Path

import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.framework import kernels, op_def_registry


def types_of(node):
    attributes = [attribute for attribute in op_def_registry.get(node.op).attr if attribute.type == "type"]
    return tuple((one.name, (node.attr[one.name] if one.name in node.attr else one.default_value).type) for one in attributes)


def has_kernel(op, types):
    return any(
        all(dict(types)[constraint.name] in constraint.allowed_values.list.type for constraint in kernel.constraint)
        for kernel in kernels.get_registered_kernels_for_op(op).kernel
        if kernel.device_type in ("GPU", "DEFAULT") and not kernel.label
    )


assert tf.test.is_built_with_cuda()
models = [SavedModel.FromString(path.read_bytes()) for path in Path(sys.argv[1]).iterdir()]
kinds = {(node.op, types_of(node)) for model in models for node in model.meta_graphs[0].graph_def.node}
missing = [f"{op}({', '.join(tf.as_dtype(type).name for _, type in types)})" for op, types in kinds if not has_kernel(op, types)]
print(json.dumps({"kinds": len(kinds), "missing": sorted(missing)}))
