# As R's tm counts terms: digits and punctuation are deleted, so "anti-viral" is "antiviral".
_target_: replication.features.tm.TmTokenizer
shortest: 3
min_documents: 1
