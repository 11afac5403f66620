"""gensim's own files. They are pickles, which can run any code as they are opened."""

import os
import tempfile
from pathlib import Path
from typing import Any

from gensim.utils import SaveLoad

from ...foundations.files import BinaryFile, check_writable, replacing


def is_pickle(start: bytes) -> bool:
    return len(start) > 1 and start[0] == 0x80 and 2 <= start[1] <= 5


def load_pickle(path: str) -> Any:
    try:
        return SaveLoad.load(path)
    except (OSError, MemoryError):
        raise
    except Exception as error:  # unpickling can raise anything
        raise ValueError(f"{path} is damaged, or gensim cannot open it: {error!r}") from error


def save_pickle(stock: SaveLoad, target: BinaryFile, *args: Any, **options: Any) -> None:
    """One file, which can be replaced in one step, unless the caller asks gensim for several."""
    if not isinstance(target, str | os.PathLike):
        stock.save(target, *args, **options)
    elif not args and not {"separately", "sep_limit"} & set(options):
        with replacing(target) as temporary:
            stock.save(str(temporary), separately=[], **options)
    else:
        check_writable(target)
        path = Path(target).expanduser()
        with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
            stock.save(str(Path(folder, path.name)), *args, **options)
            for written in sorted(Path(folder).iterdir(), reverse=True):  # the pickle goes last
                written.replace(path.with_name(written.name))
