# Runs of two to four characters inside words, for short or misspelt texts and inflected languages.
_target_: replication.features.tokens.CharacterGrams
shortest: 2
longest: 4
min_documents: 1
