"""`uiadetect` as Slicer's child. PythonSlicer is only a launcher, so this says which process Cancel has to end."""

import io
import os
import sys

if __name__ == "__main__":
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    print(f"pid: {os.getpid()}", flush=True)

    from ..cli.main import main

    sys.exit(main())
