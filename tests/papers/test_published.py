"""Replicating another paper in one file."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from replication import load_predictions, load_tables
from replication.commands.composing import compose_sweep
from replication.corpora.corpus import Labels
from replication.errors import InputError
from replication.experiment.protocols import Holdout
from replication.experiment.running.runner import run
from replication.experiment.shipped import CONF
from replication.experiment.store.study import Study
from tests.helpers import documents, findings

FILE = """# @package _global_
defaults:
  - override /protocol: train_test
  - override /reducer: null
  - override /classifier: null
reducer: {_target_: sklearn.feature_extraction.text.CountVectorizer, _input_: text}
classifier: {_target_: sklearn.naive_bayes.MultinomialNB}
published: {source: A paper, score: 0.5}
"""


def test_a_file_gives_the_plain_scripts_score_beside_the_published_one(folder, mine):
    def rerun(*overrides):
        keys = ["experiment=theirs", "dataset=custom", "dataset.path=corpus.csv", "protocol=train_test", *overrides]
        return run(compose_sweep([*keys, f"hydra.searchpath=['file://{folder}/mine']"]).cells, Study(folder / "study"))

    mine("experiment/theirs.yaml", FILE)
    rerun()
    (texts, labels), test = np.array(documents()).T, load_predictions("study")["row"]
    train = np.setdiff1d(range(60), test)
    counter = CountVectorizer().fit(texts[train])
    expected = (
        MultinomialNB()
        .fit(counter.transform(texts[train]), labels[train])
        .score(counter.transform(texts[test]), labels[test])
    )
    row = load_tables("study")["published"].iloc[0]
    assert (row["published"], row["ours"], row["outcome"]) == ("50.00%", f"{expected:.2%}", "beyond 0.5")
    assert rerun(f"published.score={expected + 0.004}").reused == 1
    assert findings() == ["1 of 1 published scores replicate within their tolerance."]
    with pytest.raises(InputError, match="must be a number"):
        rerun("published.score=high")


@pytest.mark.parametrize("name", [path.stem for path in sorted(CONF.glob("experiment/published/*.yaml"))])
def test_each_shipped_file_states_its_scores(name):
    assert all(0.7 < cell.published["score"] < 1 for cell in compose_sweep([f"experiment=published/{name}"]).cells)


def test_a_few_documents_of_each_class_are_drawn_anew_for_each_seed_from_the_training_side():
    labels = Labels(np.arange(90) % 3, list("abc"), official_test=np.arange(90) >= 60)
    [first], [second] = (Holdout(0, 0.2, per_class=4).splits(labels, seed) for seed in (0, 1))
    assert np.bincount(labels.y[first.train]).tolist() == [4, 4, 4]
    assert first.train.max() < 60
    assert first.train.tolist() != second.train.tolist()
    assert {name: rows.tolist() for name, rows in first.held_out.items()} == {"test": list(range(60, 90))}
