"""`fuzzylash report`: a study's report, figures and tables."""

import argparse

from replication.commands.options import conditions, user_path
from replication.errors import InputError


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="fuzzylash report", description="Write a study's report, figures and tables.")
    parser.add_argument("study", type=user_path, help="the output folder of a sweep, or a folder with a results.csv")
    parser.add_argument("--to", type=user_path, metavar="DIR", help="default: STUDY/report")
    parser.add_argument("--metric", help="a metric's column in results.csv, such as accuracy, f1 or mcc")
    parser.add_argument("--baseline", metavar="REDUCER", help="what every method is compared with (default: svd)")
    parser.add_argument("--with-benchmark", action="store_true", help="rank the study among the benchmark's results")
    parser.add_argument(
        "--name", action="append", default=[], metavar="FILE=NAME", help="highlight a method under this name"
    )
    parser.add_argument("--where", nargs="+", action="extend", default=[], metavar="KEY=A,B", help="only these cells")
    parser.add_argument(
        "--format", nargs="+", choices=["png", "pdf", "svg"], default=["png", "pdf"], help="of the figures"
    )
    parser.add_argument("--width", type=float, default=7.0, metavar="INCHES", help="of the figures (default: 7)")
    parser.add_argument(
        "--margin", type=float, default=0.01, help="how far below the best is near enough (default: 0.01)"
    )
    given = parser.parse_args(arguments)
    if not 3 <= given.width <= 30:
        raise InputError(f"--width must be from 3 to 30 inches; got {given.width:g}.")
    if not given.margin >= 0:
        raise InputError(f"--margin cannot be {given.margin:g}.")
    where = conditions(given.where)
    names = {file: name.strip() for file, _, name in (text.partition("=") for text in given.name)}
    if not all(names.values()):
        raise InputError(
            "--name takes a reducer's or a quantiser's file and its name, such as --name 'mine=My method'."
        )

    from replication.analysis.tables.benchmark import with_benchmark
    from replication.analysis.tables.collect import open_tables
    from replication.publish import Options, write_report

    tables, folder = open_tables(given.study), given.to or given.study / "report"
    if (given.where or given.with_benchmark) and folder.resolve() == given.study.resolve():
        raise InputError("Other cells than the study's would overwrite its results.csv. Choose another --to.")
    if given.with_benchmark:
        tables = with_benchmark(tables)
    tables = tables.where(where)
    options = Options(given.metric, given.margin, tuple(given.format), given.width, given.baseline, names)
    manifest = write_report(tables, folder, options)
    print("\n".join([*manifest.findings, f"Report: {folder / 'index.html'}"]))
