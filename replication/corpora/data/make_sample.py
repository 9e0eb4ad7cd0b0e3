"""Make reuters-grain-sample.tsv.xz from the examples of Debian's weka package.

Usage: python make_sample.py /usr/share/doc/weka/examples
"""

import lzma
import re
import sys
from pathlib import Path

import arff


def main(examples: Path) -> None:
    lines = []
    for part in ("train", "test"):
        for text, label in arff.loads((examples / f"ReutersGrain-{part}.arff").read_text("latin-1"))["data"]:
            words = re.findall(r"\w+", re.sub(r"&lt;|&amp;|&gt;|&#\d+;", " ", text).lower())
            lines.append(f"{label}\t{' '.join(sorted(words))}\n")
    packed = lzma.compress("".join(lines).encode(), preset=9)
    Path(__file__).with_name("reuters-grain-sample.tsv.xz").write_bytes(packed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
