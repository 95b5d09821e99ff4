"""The packages that Home Assistant's demo imports before Home Assistant has installed them."""

import json
from importlib.resources import files

if __name__ == "__main__":
    for path in files("homeassistant").glob("components/*/manifest.json"):
        manifest = json.loads(path.read_text())
        if manifest.get("integration_type") == "entity" or path.parent.name in ("stream", "ffmpeg"):
            print(*manifest.get("requirements", []), sep="\n")
