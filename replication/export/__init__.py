"""Exporting features and models, and predicting with an exported model."""
