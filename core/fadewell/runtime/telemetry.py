"""Turning off the telemetry of the libraries that Fadewell uses.

They read their switches once, as they are imported, so `import fadewell` sets them. A variable that
the application has set is left as it is. Chroma's switch is a setting of its client.
"""

import os
import sys


def turn_off() -> None:
    # Else onnxruntime writes a device id and a queue of events to the home folder, and uploads it.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    # Else the hub's client describes the environment in each request, and reports on downloads.
    if "HF_HUB_DISABLE_TELEMETRY" not in os.environ:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        if already_imported := sys.modules.get("huggingface_hub.constants"):
            vars(already_imported)["HF_HUB_DISABLE_TELEMETRY"] = True
