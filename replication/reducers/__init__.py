"""scikit-learn transformers that reduce a document-term matrix."""
