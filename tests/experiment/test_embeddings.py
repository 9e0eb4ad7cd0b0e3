"""Pretrained encoders: the cache, and the real model if the extra is installed."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from replication import load_results
from replication.errors import InputError
from replication.experiment import embeddings
from replication.tracking.library import import_mlflow
from tests.helpers import documents, write_csv

ENCODER = """
from pathlib import Path

class Counting:
    def __init__(self, scale): self.scale = scale
    def encode(self, texts):
        with Path("encoded.txt").open("a") as log: log.write("x" * len(texts))
        return [[self.scale * text.count(letter) for letter in "abcd"] for text in texts]
"""
SAYINGS = {
    "food": ["I baked bread", "The soup is salty", "Fry two eggs", "Lunch was pasta", "Peel an orange", "Tasty cheese"],
    "sport": [
        "He scored a goal",
        "They won at tennis",
        "Marathon runners",
        "Referee whistles",
        "A boxing bout",
        "Ski races",
    ],
}


@pytest.fixture(autouse=True)
def own_cache(folder, monkeypatch):
    monkeypatch.setattr(embeddings, "_database", lambda tokens, usual=embeddings._database: folder / usual(tokens).name)


def test_each_text_is_encoded_once_for_all_studies_and_again_for_another_model(fill, mine, capsys):
    mine("counting.py", ENCODER)
    mine("tokens/counting.yaml", "_target_: counting.Counting\n_pretrained_: true\nscale: 1")
    fill("tokens=counting")
    assert "Encoding with counting" in capsys.readouterr().err
    fill("tokens=counting", "output=again")
    assert load_results("again").equals(load_results("study"))
    write_csv("more.csv", documents(70) + documents(5))
    fill("tokens=counting", "dataset.path=more.csv", "output=more")
    assert len(Path("encoded.txt").read_text()) == 70
    fill("tokens=counting", "tokens.scale=2")
    assert len(Path("encoded.txt").read_text()) == 130
    for path in Path().glob("*.db"):
        path.write_bytes(b"damaged" * 1000)
    with pytest.raises(InputError, match="only a cache: delete it"):
        fill("tokens=counting", "output=last")


def test_without_the_extra_the_error_gives_the_command(fill, monkeypatch):
    monkeypatch.setattr("replication.features.sentences.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install sentence-transformers$"):
        fill("tokens=minilm")


@pytest.mark.extra
@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="the extra 'embeddings' is not installed")
def test_minilm_classifies_texts_that_share_no_word_and_exports(fill, command):
    write_csv("corpus.csv", [(text, label) for label, texts in SAYINGS.items() for text in texts])
    assert not fill("tokens=minilm", "reducer=none,pca,random_projection,fc_auto", "dim=2", "folds=3").failures
    assert load_results("study", reducer="none")["accuracy"].mean() > 0.9
    keys = ["dataset=custom", "dataset.path=corpus.csv", "tokens=minilm", "reducer=pca", "dim=2", "classifier=logistic"]
    assert command("export", *keys).status == 0
    assert "sentence-transformers==" in Path("export/model/requirements.txt").read_text()
    model = import_mlflow().sklearn.load_model("export/model")
    assert model.predict(["Roast the potatoes", "The striker missed a penalty"]).tolist() == ["food", "sport"]
    np.testing.assert_allclose(model.transform(SAYINGS["food"]), np.load("export/features.npz")["X"][:6], atol=1e-5)
