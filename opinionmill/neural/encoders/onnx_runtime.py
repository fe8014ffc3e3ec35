"""ONNX Runtime sessions, on one thread and with telemetry off."""

import os
from pathlib import Path
from typing import Any


def session(graph: bytes | Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; without it, a device id is written
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for Windows, and where it was imported before
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # more speed comes from more processes
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
