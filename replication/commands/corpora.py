"""`fuzzylash corpora`: the published corpora, and fetching them ahead."""

import argparse

from replication.errors import InputError


def main(arguments: list[str]) -> None:
    description = "List the published corpora. With names, also give their credit, terms and known flaws."
    parser = argparse.ArgumentParser(prog="fuzzylash corpora", description=description)
    parser.add_argument("names", nargs="*", metavar="NAME", help="as for dataset= (default: all)")
    parser.add_argument("--fetch", action="store_true", help="download and check them, as for an offline machine")
    given = parser.parse_intermixed_args(arguments)

    from replication.corpora import catalogue
    from replication.corpora.archives import corpora_folder

    chosen = [catalogue.entry_named(name) for name in given.names or sorted(catalogue.entries())]
    problems = []
    for entry in chosen if given.fetch else ():
        try:
            catalogue.load(entry.name)
        except InputError as error:  # one dead host must not cost the other corpora
            problems.append(str(error))
    row = "{:14}{:>10}{:>10}{:>12}  {:18}{}".format
    for is_for_search, headings in ((False, ("in test", "classes")), (True, ("queries", "judgements"))):
        if listed := [entry for entry in chosen if bool(entry.search) == is_for_search]:
            print(row("dataset=", "documents", *headings, "kind", "on disk"))
        for entry in listed:
            paths = [corpora_folder() / archive.name for archive in entry.archives]
            size = f"{sum(p.stat().st_size for p in paths) / 1e6:.1f} MB" if all(p.is_file() for p in paths) else "no"
            counts = (f"{count:,}" if count else "" for count in entry.counts.values())
            print(row(entry.name, *counts, ", ".join(entry.kinds), size))
    for entry in chosen if given.names else ():
        print(f"\n{entry.title}: {entry.credit}.\nTerms: {entry.terms}.\nKnown flaws: {entry.flaws}")
    print(f"\nThey are kept in {corpora_folder()}. On another machine, copy that folder and name it in FUZZYLASH_DATA.")
    if problems:
        raise InputError("\n".join(problems))
