"""The public names of `replication`, under the name that the package is installed by."""

from typing import TYPE_CHECKING, Any

import replication
from replication import __version__ as __version__

if TYPE_CHECKING:
    from replication import *  # noqa: F403
else:
    __all__ = replication.__all__

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(replication, name)

    def __dir__() -> list[str]:
        return __all__
