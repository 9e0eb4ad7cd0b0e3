"""Reuters-21578, and the sample of it that ships with the package."""

import html
import lzma
import re
from collections import Counter
from importlib.resources import files
from pathlib import Path

from replication.corpora.archives import Archive, expect, locate, members, parsed_once
from replication.corpora.corpus import Corpus, against_the_rest, listing
from replication.errors import InputError

_URL = "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz"
ARCHIVE = Archive("reuters21578.tar.gz", {_URL: "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30"})
CREDIT = (
    "Reuters-21578, Distribution 1.0, labelled by staff of Reuters Ltd. and Carnegie Group, "
    "prepared by David D. Lewis, for research use."
)


def load_reuters(positive: str = "grain", stories: str = "all") -> Corpus:
    """One topic against the rest, over "all" stories, those "with_body", or those "with_topic"."""
    path = locate(ARCHIVE)
    parsed = parsed_once(_stories, path)
    subsets = {
        "all": parsed,
        "with_body": [story for story in parsed if story[2]],
        "with_topic": [story for story in parsed if story[1]],
    }
    topics = Counter(topic for story in parsed for topic in story[1])
    expect(path, "stories", len(parsed), 21_578)
    expect(path, "stories with a body", len(subsets["with_body"]), 19_043)
    expect(path, "stories with a topic", len(subsets["with_topic"]), 11_367)
    expect(path, "grain stories", topics["grain"], 628)
    if stories not in subsets:
        raise InputError(f"dataset.stories={stories} is unknown. Choose from {listing(list(subsets))}.")
    if positive not in topics:
        common = [topic for topic, _ in topics.most_common()]
        raise InputError(f"dataset.positive={positive} is not a Reuters topic. The topics are {listing(common)}.")
    texts, topic_sets, _ = zip(*subsets[stories], strict=True)
    return Corpus(list(texts), *against_the_rest([positive in s for s in topic_sets], positive), credit=CREDIT)


def parse_story(sgml: str) -> tuple[str, set[str], bool]:
    """A story's title and body, its topics, and whether it has a body. Unprocessed stories have raw text."""
    title, body = _element("TITLE", sgml), _element("BODY", sgml)
    text = _element("TEXT", sgml) if 'TYPE="UNPROC"' in sgml else f"{title}\n{body}"
    return (html.unescape(text).strip(), set(re.findall("<D>(.*?)</D>", _element("TOPICS", sgml))), "<BODY>" in sgml)


def load_sample() -> Corpus:
    """2,158 stories as bags of words; data/README.md has their origin and terms of use."""
    packed = files("replication.corpora").joinpath("data/reuters-grain-sample.tsv.xz").read_bytes()
    rows = [line.split("\t") for line in lzma.decompress(packed).decode().splitlines()]
    labels = against_the_rest([label == "1" for label, _ in rows], "grain")
    return Corpus([words for _, words in rows], *labels, credit=f"A sample of {CREDIT}")


def _stories(path: Path) -> list[tuple[str, set[str], bool]]:
    parts = sorted((name, data) for name, data in members(path) if re.search(r"(^|/)reut2-\d+\.sgm$", name))
    return [parse_story(story) for _, data in parts for story in data.decode("latin-1").split("<REUTERS")[1:]]


def _element(tag: str, sgml: str) -> str:
    return sgml.partition(f"<{tag}")[2].partition(">")[2].partition(f"</{tag}>")[0]
