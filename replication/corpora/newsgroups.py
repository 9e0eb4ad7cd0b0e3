"""20 Newsgroups, in the version that is split by date.

Known flaws: headers, signatures and quotations give the class away. Headers are dropped, which leaves some posts empty.
"""

import re

import numpy as np

from replication.corpora.archives import Archive, expect, locate, members
from replication.corpora.corpus import Corpus, encode_labels

ARCHIVE = Archive(
    "20news-bydate.tar.gz",
    ("https://ndownloader.figshare.com/files/5975967",),
    "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
)
CREDIT = "20 Newsgroups, collected by Ken Lang."


def load_newsgroups(positive: str | None = None) -> Corpus:
    """The posts' bodies, with the later ones marked as the test set."""
    path = locate(ARCHIVE)
    posts = sorted(
        (*match.groups(), data.decode("latin-1").partition("\n\n")[2])
        for name, data in members(path)
        if (match := re.search(r"20news-bydate-(train|test)/([^/]+)/(\d+)$", name))
    )
    expect(path, "posts", len(posts), 18_846)
    parts, labels, _, texts = zip(*posts, strict=True)
    return Corpus(list(texts), *encode_labels(labels, positive), official_test=np.array(parts) == "test", credit=CREDIT)
