"""Usage: python -m benchmarks.diffusion OUT [CORPUS ...]. The default is all fifteen.

It adds the rows that OUT's tables lack, and writes the page. To compute a table anew, delete it first.
"""

import sys
from pathlib import Path

from benchmarks.design_data import CONFIRMATION, DEVELOPMENT
from benchmarks.diffusion import gather
from benchmarks.diffusion.page import page
from replication.report.folder import write_readme

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    out, corpora = Path(sys.argv[1]), sys.argv[2:] or (*DEVELOPMENT, *CONFIRMATION)
    out.mkdir(parents=True, exist_ok=True)
    gather.candidates(out, corpora)
    gather.comparison(out, corpora)
    gather.growth(out)
    write_readme(page(out), out)
