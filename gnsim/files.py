"""Writing files whole or not at all."""

import os
from pathlib import Path

from gnsim.errors import DataError

PathLike = str | os.PathLike[str]


def write_file(path: PathLike, content: str | bytes) -> Path:
    """Write `content` (text as UTF-8) to `path`, making its folder. A failure leaves the old file intact."""
    target = Path(path)
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(f"Cannot write {target}: {error.strerror}. Choose another path.") from error
    return target
