"""The script that a worker's Python or Blender runs.

It imports this copy of Southpaw by its place. Putting its folder on the path instead would also
show Blender a numpy that was built for another Python.
"""

import importlib
import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    home = Path(__file__).parents[2] / "__init__.py"
    spec = importlib.util.spec_from_file_location("southpaw", home)
    assert spec and spec.loader
    sys.modules["southpaw"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    importlib.import_module("southpaw.batch.worker.serve").serve()
