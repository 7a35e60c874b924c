"""Lists a package in rattler-build's output folder before it is written.

rattler-build indexes that folder after each output, and holds a file that is not listed yet in
memory three times over. The entry names no package, and is replaced once the job is built.
"""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    package = Path(sys.argv[1])
    file = package.with_name("repodata.json")
    index = json.loads(file.read_bytes()) if file.exists() else {"packages": {}}
    entry = {"name": "_unread", "version": "0", "build": "0", "build_number": 0}
    index.setdefault("packages.conda", {})[package.name] = entry | {"subdir": package.parent.name}
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(index))
