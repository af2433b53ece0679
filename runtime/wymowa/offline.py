"""Imported first: ONNX Runtime sends telemetry unless this is set before it loads."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
