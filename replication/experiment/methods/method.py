"""A method: one choice of a config group, built once and described."""

import inspect
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import Tags, get_tags

from replication.errors import InputError
from replication.experiment.cell import Choice, targets
from replication.experiment.methods import searches
from replication.experiment.methods.building import build, contents, parts, steps
from replication.features.distances import DISTANCES
from replication.features.tokens import is_encoder
from replication.features.weights import TermWeighting

_KNOWN_CODE = ("sklearn.", "replication.")  # whose tags and signatures we rely on
# Their fit_transform is only a quicker way to get what fit and then transform give.
_SHORTCUTS = {"TransformerMixin", "CountVectorizer", "TfidfVectorizer", "TruncatedSVD", "LatentDirichletAllocation"}
_MUST_HAVE = {"weighting": "transform", "reducer": "transform", "classifier": "predict"}
_HOW_TO_READ_TEXT = "Make it the first step of a reducer, and put _input_: text in that reducer's file."
_DESCRIBED: dict[tuple[str, str | None], "Method"] = {}


def method_of(choice: Choice) -> "Method":
    """Hydra takes milliseconds to build an object, so each method is built once in a process."""
    if choice.is_given or not (choice.source or _is_known_code(choice)):  # nothing would tell an edited one apart
        return Method(choice, build(choice))
    if (key := (repr(choice.settings), choice.source)) not in _DESCRIBED:
        _DESCRIBED[key] = Method(choice, build(choice))
    return _DESCRIBED[key]


@dataclass
class Method:
    choice: Choice
    example: Any  # to look at; it is never fitted

    def new(self, seed: int | None = None) -> Any:
        """An unfitted object. Every random_state that is None becomes the seed."""
        built = deepcopy(self.example) if _is_known_code(self.choice) else build(self.choice)
        if seed is not None:
            if names := _open_seeds(built):
                built.set_params(**dict.fromkeys(names, seed))
            for splitter in _unseeded_splitters(built):
                splitter.random_state = seed
        return built

    @cached_property
    def takes_seed(self) -> bool:
        """Whether the seed reaches it in some other way than through its settings."""
        return bool(_open_seeds(self.example) or _unseeded_splitters(self.example))

    @cached_property
    def uses_labels(self) -> bool | None:
        """False means that it is fitted without the labels. None means that it gets them, and may or may not use them.

        Code that we do not know gets them: fitted without, it might fail or quietly give other features.
        """
        if self.choice.supervised is not None:
            return bool(self.choice.supervised)
        answers = {_needs_labels(part) for part in parts(self.example)}
        return True if True in answers else None if None in answers else False

    @property
    def is_encoder(self) -> bool:
        return is_encoder(self.example)

    @property
    def is_identity(self) -> bool:
        return isinstance(self.example, FunctionTransformer) and self.example.func is None

    @property
    def takes_dense(self) -> bool:
        """Whether it is known to give the same for dense vectors as for their sparse form, and more quickly."""
        method = self.example
        is_plain_count = type(method) is TermWeighting and method.get_params() == TermWeighting().get_params()
        return is_plain_count or self.is_identity or vars(type(method)).get("_takes_dense", False)

    @property
    def needs_dense(self) -> bool:
        """Whether it is known to refuse a sparse matrix."""
        return _is_known_code(self.choice) and not get_tags(self.example).input_tags.sparse

    @cached_property
    def needs_nonnegative(self) -> bool:
        from sklearn.feature_selection import chi2  # slow to import, and few sweeps need it

        first = steps(self.example)[0]
        is_tagged = isinstance(first, BaseEstimator) and get_tags(first).input_tags.positive_only
        return is_tagged or getattr(first, "score_func", None) is chi2

    @property
    def transform_parameters(self) -> tuple[str, ...]:
        """The parameters that its own class says its fit ignores. Cells that differ only in these share a fit."""
        return () if self.choice.is_given else vars(type(self.example)).get("_transform_parameters", ())

    def check(self, group: str) -> None:
        """Refuse a method that cannot do the job of this group."""
        method, name = self.example, f"{group}={self.choice.name}"
        if (given := self.choice.settings.get("_input_", "matrix")) not in ("matrix", "text"):
            raise InputError(f"{name}: _input_ must be matrix or text; got {given!r}.")
        if self.choice.geometry not in (None, *DISTANCES):
            raise InputError(f"{name}: _geometry_ must be one of {', '.join(DISTANCES)}; got {self.choice.geometry!r}.")
        if group == "tokens":
            return _check_tokens(name, method)
        if group == "quantiser":
            if not all(hasattr(method, needed) for needed in ("fit", "encode", "decode")):
                raise InputError(f"{name} must have the methods fit, encode and decode.")
            return _check_parameters(name, method)
        does_its_job = hasattr(method, _MUST_HAVE[group]) or (group == "reducer" and searches.ends_in_scorer(method))
        if not (hasattr(method, "fit") and does_its_job):
            raise InputError(f"{name} must have the methods fit and {_MUST_HAVE[group]}.")
        if group != "reducer" and (self.choice.reads_text or reads_text(method)):
            raise InputError(f"{name} reads text, but a {group} gets a matrix. {_HOW_TO_READ_TEXT}")
        if not self.choice.reads_text and reads_text(method):
            raise InputError(f"{name} reads text. Put _input_: text in its file.")
        for step in steps(method):
            _check_parameters(name, step)


def reads_text(estimator: Any) -> bool:
    """Whether it holds a vectorizer, or a step that says it takes strings and no matrix."""
    for part in parts(estimator):
        if isinstance(part, CountVectorizer | HashingVectorizer) or getattr(part, "_input_", None) == "text":
            return True
        if (tags := _tags(part)) and tags.input_tags.string and not tags.input_tags.two_d_array:
            return True
    return False


def has_own_fit_transform(estimator: Any) -> bool:
    """Whether a step's fit_transform may give the training rows other features than its transform would."""

    def has_own(step: Any) -> bool:
        classes = type(step).__mro__
        fit, transform, both = (_defining_class(step, name) for name in ("fit", "transform", "fit_transform"))
        if both is object or (both.__module__.startswith("sklearn.") and both.__name__ in _SHORTCUTS):
            return False
        # A subclass that overrides only fit or transform would be bypassed by the fit_transform that it inherits.
        return classes.index(both) <= min(classes.index(fit), classes.index(transform))

    return any(map(has_own, steps(estimator)))


def _defining_class(step: Any, name: str) -> type:
    return next((cls for cls in type(step).__mro__ if name in vars(cls)), object)


def _is_known_code(choice: Choice) -> bool:
    return not choice.is_given and all(name.startswith((*_KNOWN_CODE, "hydra.")) for name in targets(choice.settings))


def _needs_labels(part: Any) -> bool | None:
    if (tags := _tags(part)) and tags.target_tags.required:
        return True
    fitting = [_defining_class(part, name) for name in ("fit", "fit_transform")]
    # These functions are handed the labels too.
    scorers = [found for name in ("score_func", "scoring") for found in contents(getattr(part, name, None)) if found]
    if not all(str(getattr(code, "__module__", "")).startswith((*_KNOWN_CODE, "builtins")) for code in fitting):
        return None
    if scorers:
        return True if all(str(getattr(one, "__module__", "")).startswith(_KNOWN_CODE) for one in scorers) else None
    # scikit-learn's tags leave out PLS and CCA.
    y = inspect.signature(part.fit).parameters.get("y")
    return y is not None and y.default is y.empty


def _tags(estimator: Any) -> Tags | None:
    try:
        return get_tags(estimator)
    except AttributeError:  # a plain class, or a pipeline that holds one
        return None


def _parameters(estimator: Any) -> dict[str, Any]:
    return estimator.get_params() if hasattr(estimator, "get_params") else {}


def _open_seeds(estimator: Any) -> list[str]:
    return [name for name, value in _parameters(estimator).items() if name.endswith("random_state") and value is None]


def _unseeded_splitters(estimator: Any) -> list[Any]:
    """Those that make a search's inner folds. They have no set_params."""
    splitters = [value for value in _parameters(estimator).values() if hasattr(value, "get_n_splits")]
    return [cv for cv in splitters if getattr(cv, "shuffle", True) and getattr(cv, "random_state", 0) is None]


def _check_tokens(name: str, tokens: Any) -> None:
    if is_encoder(tokens) or callable(tokens):
        return
    if hasattr(tokens, "fit"):
        raise InputError(
            f"{name} is a vectorizer or another estimator that must be fitted, but tokens are computed once for the "
            f"whole corpus. {_HOW_TO_READ_TEXT} It is then fitted on each training fold."
        )
    raise InputError(f"{name} must be a function from a text to its tokens, or have a method encode(texts).")


def _check_parameters(name: str, step: Any) -> None:
    declares_rules = hasattr(step, "_parameter_constraints") or type(step).__module__.startswith("replication.")
    if declares_rules and hasattr(step, "_validate_params"):
        try:
            step._validate_params()
        except (ValueError, TypeError) as error:
            raise InputError(f"{name}: {error}") from error
