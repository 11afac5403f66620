"""How kernels are compiled and cached."""

import hashlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable

Compiled = Callable[..., Any]

# numba notices neither an edit to a callee in another file nor a change of bounds checking, so
# both go into the name under which it caches a kernel.
_SOURCES = map(Path.read_bytes, sorted(Path(__file__).parents[1].glob("*/*.py")))
_FINGERPRINT = hashlib.sha256(
    b"".join(text for text in _SOURCES if b"compiling import" in text or b"intrinsic" in text)
    + Path(__file__).parents[1].joinpath("training", "tuning.py").read_bytes()
    + str(numba.config.BOUNDSCHECK).encode()
).hexdigest()[:12]

# Without numba's runtime, arrays are not reference-counted: the counts are atomic, and threads
# would fight over them. The price is that the caller allocates every array.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Cache(FunctionCache):
    """numba's, but whatever goes wrong with it only costs a compile."""

    def __init__(self, function: Compiled) -> None:
        super().__init__(function)
        # numba numbers the files, so two processes could give one name to different kernels.
        base = self._impl.filename_base
        self._cache_file._data_name = lambda _: f"{base}.{secrets.token_hex(8)}.nbc"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba's would first import all that it can compile, which takes a third of a second.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # unpickling can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def kernel(function: Compiled, **options: bool) -> Compiled:
    """Compile a function that Python calls, and cache it on disk if anywhere is writable."""
    function.__qualname__ += f"_{_FINGERPRINT}"
    compiled: Any = numba.njit(**_OPTIONS | options)(function)
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


def brief_kernel(function: Compiled) -> Compiled:
    """One that keeps the GIL. Among busy threads, getting it back would cost more than the call."""
    return kernel(function, nogil=False)


def inlined(function: Compiled) -> Compiled:
    """Let kernels call a function. Unlike `njit`, this does not compile it for each constant."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def mark_rolled(builder: Any) -> None:
    builder.function.attributes.add("optsize")
    # Otherwise a kernel is copied into its Python wrapper, and unrolled and compiled again there.
    if "alwaysinline" not in builder.function.attributes:
        builder.function.attributes.add("noinline")


@intrinsic
def keep_loops_rolled(typing: Any) -> Any:
    """Stop LLVM unrolling the caller's loops and those inlined into it.

    They are short, so it would only add branches and seconds of compiling. A function that takes
    a row's address or prefetches is marked without this.
    """
    return numba.void(), lambda context, builder, *_: mark_rolled(builder)
