"""Running one cell."""

import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from replication.experiment import methods, provenance
from replication.experiment.cell import Cell
from replication.experiment.counts import Counts
from replication.experiment.reduction import collected_warnings, reduced_features
from replication.experiment.study import Record
from replication.reducers.validity import effective_rank


def evaluate(cell: Cell, data: Counts, cache: Path) -> Record:
    for group in ("reducer", "classifier"):
        methods.build(cell.settings[group])  # a library must be loaded before its threads can be limited
    # One thread, always: BLAS rounds differently with more, and the workers fill the cores anyway.
    with threadpool_limits(1), collected_warnings() as raised:
        meta, arrays = _predict_held_out(cell, data, cache)
    meta["warnings"] |= raised
    return Record(cell, meta | {"corpus": data.about, "provenance": provenance.collect()}, arrays)


def _predict_held_out(cell: Cell, data: Counts, cache: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    protocol = methods.build(cell.settings["protocol"])
    meta: dict[str, Any] = {"folds": [], "fits": [], "warnings": {}}
    totals = {"fit_seconds": 0.0, "predict_seconds": 0.0, "straddling_duplicates": 0}
    parts: dict[str, list[np.ndarray]] = defaultdict(list)
    for index, split in enumerate(protocol.splits(data, cell.seed)):
        if index == 0 or not protocol.reduce_whole_corpus:
            train = None if protocol.reduce_whole_corpus else split.train
            features, about = reduced_features(cell, data, train, cache)
            if cell.dim:
                about["fit"]["effective_rank"] = effective_rank(features if train is None else features[train])
            meta["fits"].append(about["fit"])
            meta["warnings"] |= about["warnings"]
            meta.setdefault("top_terms", about["top_terms"][: cell.dim])
        start = time.process_time()
        classifier, classes = methods.fit_classifier(
            cell.settings["classifier"], cell.seed, features[split.train], data.y[split.train]
        )
        fitted = time.process_time()
        for fold, rows in split.held_out.items():
            parts["row"].append(rows.astype(np.int32))
            parts["fold"].append(np.full(len(rows), len(meta["folds"]), np.int32))
            parts["truth"].append(data.y[rows])
            parts["predicted"].append(classes[classifier.predict(features[rows])])
            if hasattr(classifier, "predict_proba"):
                parts["scores"].append(np.zeros((len(rows), len(data.classes)), np.float32))
                parts["scores"][-1][:, classes] = classifier.predict_proba(features[rows])
            meta["folds"].append(fold)
            twins = data.twins[rows]
            totals["straddling_duplicates"] += int(np.isin(twins[twins >= 0], data.twins[split.train]).sum())
        totals["fit_seconds"] += fitted - start
        totals["predict_seconds"] += time.process_time() - fitted
    return meta | {"totals": totals}, {name: np.concatenate(arrays) for name, arrays in parts.items()}
