"""Tokens as R's tm package counts them."""

from dataclasses import dataclass

import regex

_DELETED = regex.compile(r"[\p{N}\p{P}\p{S}]+")
# The Snowball project's English list, which tm uses.
STOP_WORDS = frozenset(
    """
    a about above after again against all am an and any are aren't as at be because been before being below between
    both but by can't cannot could couldn't did didn't do does doesn't doing don't down during each few for from
    further had hadn't has hasn't have haven't having he he'd he'll he's her here here's hers herself him himself his
    how how's i i'd i'll i'm i've if in into is isn't it it's its itself let's me more most mustn't my myself no nor
    not of off on once only or other ought our ours ourselves out over own same shan't she she'd she'll she's should
    shouldn't so some such than that that's the their theirs them themselves then there there's these they they'd
    they'll they're they've this those through to too under until up very was wasn't we we'd we'll we're we've were
    weren't what what's when when's where where's which while who who's whom why why's with won't would wouldn't you
    you'd you'll you're you've your yours yourself yourselves
    """.split()  # noqa: SIM905
)


@dataclass
class TmTokenizer:
    """Lower-cased words between spaces, less stop words, with digits and punctuation then deleted from them."""

    shortest: int = 3
    min_documents: int = 1

    def __call__(self, text: str) -> list[str]:
        kept = " ".join(word for word in text.lower().split() if word not in STOP_WORDS)
        return [word for word in _DELETED.sub("", kept).split() if len(word) >= self.shortest]
