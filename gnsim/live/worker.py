"""The model's own process. It reads a job on each line, and answers with a line of JSON and that many bytes."""

import gc
import json
import os
import queue
import site
import sys
import threading
import traceback
from importlib.util import source_from_cache
from pathlib import Path
from typing import IO, Any

from gnsim.collector import rare_collections
from gnsim.live.jobs import Job, do

_LIBRARIES = (sys.prefix + os.sep + "lib", sys.base_prefix + os.sep + "lib", site.getusersitepackages())
_PACKAGE = str(Path(__file__).parents[1]) + os.sep


class _Files:
    """Python's audit hook: it notes the files that a job opens, so that the server can watch the model's inputs."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.written: set[str] = set()

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            (self.written if arguments[2] & (os.O_WRONLY | os.O_RDWR) else self.read).add(
                os.fsdecode(arguments[0])
            )

    def take_inputs(self) -> list[str]:
        """Return the user's own files that were only read, and begin anew."""
        read, written, self.read, self.written = self.read, self.written, set(), set()
        sources = (
            source_from_cache(name) if "__pycache__" in Path(name).parts[-2:] else name for name in read
        )
        paths = set(map(os.path.realpath, sources)).difference(map(os.path.realpath, written))
        foreign = tuple(map(str.lower, (*_LIBRARIES, _PACKAGE)))
        return [path for path in paths if not path.lower().startswith(foreign) and Path(path).is_file()]


def _listen(stream: IO[bytes], jobs: "queue.SimpleQueue[bytes]") -> None:
    for line in stream:
        jobs.put(line)
    os._exit(0)  # the server has gone, and the model may be in an endless loop


def main(model: str) -> None:
    """Do jobs until the server goes."""
    # The pipes move aside, so that the model's own print() and input() cannot disturb them.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, jobs), daemon=True).start()
    do("traffic_light", Job())  # loads the libraries before anyone waits for them
    gc.freeze()  # or every search for garbage would go through them
    files, folder = _Files(), Path.cwd()
    sys.addaudithook(files)
    while True:
        job = Job.model_validate_json(jobs.get())
        try:
            with rare_collections():
                kind, content = do(model, job)
        except Exception:  # such as from a value whose own __str__ fails
            kind, content = "json", json.dumps({"mistake": traceback.format_exc(limit=-3)}).encode()
        sys.stdout.flush()
        header = {"kind": kind, "length": len(content), "inputs": files.take_inputs()[:200]}
        os.chdir(folder)
        answers.write(json.dumps(header).encode() + b"\n" + content)
        answers.flush()


if __name__ == "__main__":
    main(sys.argv[1])
