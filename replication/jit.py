"""How our numerical kernels are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit

Kernel = Callable[..., Any]


def kernel(**options: Any) -> Callable[[Kernel], Kernel]:
    """Compile with Numba, release the GIL, and keep the machine code between runs.

    Numba caches beside the source or, in a read-only installation, in the user's cache folder. It notices
    edits to the kernel's own file only, so a kernel calls no kernel from another file.
    """
    options = {"nogil": True, "error_model": "numpy", **options}

    def compile_kernel(function: Kernel) -> Kernel:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # no folder is writable
            return njit(**options)(function)

    return compile_kernel
