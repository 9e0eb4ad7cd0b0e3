"""The error that the command line shows without a traceback, and the advice that such errors share."""

import errno
from typing import Self


class InputError(ValueError):
    """Something the user can fix. The message names the cause and the remedy."""


class LeftOutError(InputError):
    """A cell cannot run, although the others of its sweep may."""


class UnaskedMethodError(InputError):
    """A method is unfit for an export in a way that the user may accept, by naming it."""

    def __init__(self, group: str, method: str, flaw: str) -> None:
        self.group, self.method = group, method
        super().__init__(f"{group}={method} {flaw}. To use it all the same, add {group}={method}.")


class Quoting(str):
    """A note that quotes the user's texts. That is for the screen: records and reports keep only `unquoted`."""

    unquoted: str

    def __new__(cls, note: str, quotation: str = "") -> Self:
        printable = "".join(letter if letter.isprintable() else " " for letter in quotation)
        self = super().__new__(cls, f"{note} {printable}".strip())
        self.unquoted = note
        return self


class Flaw(str):
    """A note on something that may make the scores wrong. A sweep refuses the corpus, unless a key settles it."""

    remedy: str
    name: str  # for dataset.accept
    with_labels: bool | None  # whether it concerns the tasks that need labels, or the others. None for all

    def __new__(cls, note: str, remedy: str = "", name: str = "", with_labels: bool | None = None) -> Self:
        self = super().__new__(cls, note)
        self.remedy, self.name, self.with_labels = remedy, name, with_labels
        return self

    @classmethod
    def of_labels(cls, name: str, note: str, remedy: str, otherwise: str) -> Self:
        return cls(WARNING + note, f"{remedy} If {otherwise}, set dataset.accept={name}.", name, with_labels=True)


QUOTING = """A value with spaces, commas or accents needs two pairs of quotes: "dataset.path='my data, é.csv'\""""
WARNING = "Warning: "  # starts a note about a corpus that belongs at the top of the report
RESUME = "Finished cells are saved: run the same command to resume."
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def cause_of(error: BaseException) -> str:
    """Its type and the first line of its message."""
    return f"{type(error).__name__}: {first_line(error)}".removesuffix(": ")


def first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0]
