"""The names that people give to columns, by role. Each is written as `plain_name` returns it."""

import re

TEXT = {"text", "review", "document", "content", "body", "abstract", "message", "sentence", "tweet", "comment"}
LABEL = {"label", "labels", "class", "classatt", "category", "target", "targets", "sentiment", "topic", "y"}
VECTORS = {"embedding", "embeddings", "emb", "vector", "vectors"}
MATRIX = {"x", "fea", "features", "data"}  # only among the arrays of a file
QUERY = {"query", "querytext", "question"}
ANSWER = {"answer", "answers", "context", "passage", "positive", "response"}
GRADE = {"score", "relevance", "rel", "grade", "label", "judgement", "judgment", "rating"}
QUERY_ID = {"queryid", "qid", "topicid"}
DOCUMENT_ID = {"docid", "docids", "docno", "documentid", "corpusid", "pid", "passageid"}
ID = {"id", "ids", "file", *QUERY_ID, *DOCUMENT_ID}
INDEX = {"", "unnamed:0", "index"}  # as pandas saves it
IN_HEADERS = TEXT | LABEL | VECTORS | QUERY | GRADE | ID | {"title"}

ENDS_IN_ID = re.compile(r"[\W_](?i:id)$|[a-z](Id|ID)$")
ROW_NAME = re.compile(r"rowid|indexlevel\d|docs?|document|(file|row\.?)?names?")


def plain_name(name: object) -> str:
    """A name without its case, spacing and separators."""
    return re.sub(r"[\s_-]", "", str(name).casefold())
