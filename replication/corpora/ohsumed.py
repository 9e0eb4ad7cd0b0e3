"""Ohsumed, in Moschitti's distribution, which has a copy of each abstract for each of its categories."""

import re
from pathlib import Path

import numpy as np

from replication.corpora.archives import Archive, expect, locate, members, parsed_once
from replication.corpora.corpus import Corpus, against_the_rest
from replication.errors import InputError

_URL = "http://disi.unitn.it/moschitti/corpora/ohsumed-first-20000-docs.tar.gz"
ARCHIVE = Archive("ohsumed-first-20000-docs.tar.gz", {_URL: None})
CREDIT = (
    "Ohsumed: MEDLINE abstracts with the National Library of Medicine's MeSH labels, "
    "in Alessandro Moschitti's distribution."
)
VIRUS_DISEASES = "C02"
# MeSH's headings, shortened.
CATEGORIES = {
    **{"C01": "bacterial", "C02": "virus", "C03": "parasitic", "C04": "neoplasms", "C05": "musculoskeletal"},
    **{"C06": "digestive", "C07": "mouth and jaw", "C08": "respiratory", "C09": "ear, nose, throat", "C10": "nervous"},
    **{"C11": "eye", "C12": "urologic", "C13": "female genital", "C14": "cardiovascular", "C15": "blood and lymph"},
    **{"C16": "neonatal", "C17": "skin", "C18": "metabolic", "C19": "endocrine", "C20": "immunologic"},
    **{"C21": "environmental", "C22": "animal", "C23": "signs and symptoms"},
}


def load_ohsumed(
    positive: str = VIRUS_DISEASES, others: int | None = 5000, draw: str = "abstracts", draw_seed: int = 0
) -> Corpus:
    """One category against a random sample of `others`. `draw` says what is sampled.

    "abstracts" samples the abstracts outside the category. "files" samples the files of the other categories, so an
    abstract may occur several times and in both classes. "whole" takes all abstracts, in one order for every category.
    """
    if draw not in ("abstracts", "files", "whole"):
        raise InputError(f"dataset.draw={draw} is unknown. Choose abstracts, files or whole.")
    if draw == "whole" and others is not None:
        raise InputError("dataset.draw=whole takes all abstracts. Add dataset.others=null.")
    path = locate(ARCHIVE)
    filed = parsed_once(_files, path)
    abstracts = {number: text for number, _, text in filed}
    expect(path, "files", len(filed), 23_166)
    expect(path, "abstracts", len(abstracts), 13_929)
    expect(path, "Virus Diseases abstracts", sum(category == VIRUS_DISEASES for _, category, _ in filed), 391)
    chosen = [number for number, category, _ in filed if category == positive]
    if not chosen:
        raise InputError(f"dataset.positive={positive} is not an Ohsumed category. They are C01 to C23.")
    if draw == "files":
        rest = [number for number, category, _ in filed if category != positive]
    else:
        rest = sorted(set(abstracts) - set(chosen))
    if others is not None:
        if not 1 <= others <= len(rest):
            raise InputError(f"dataset.others must be from 1 to {len(rest):,}, or null for all; got {others}.")
        # RandomState's numbers never change, so a NumPy upgrade cannot alter the sample.
        rest = [rest[i] for i in sorted(np.random.RandomState(draw_seed).permutation(len(rest))[:others])]
    numbers, positives = chosen + rest, [True] * len(chosen) + [False] * len(rest)
    if draw == "whole":
        numbers = sorted(numbers)
        positives = np.isin(numbers, chosen).tolist()
    labels = against_the_rest(positives, "Virus Diseases" if positive == VIRUS_DISEASES else positive)
    return Corpus([abstracts[number] for number in numbers], *labels, credit=CREDIT)


def _files(path: Path) -> list[tuple[str, str, str]]:
    """Each file's number, category and text."""
    return sorted(
        (match[2], match[1], data.decode("latin-1"))
        for name, data in members(path)
        if (match := re.search(r"(?:training|test)/(C\d\d)/(\d+)$", name))
    )
