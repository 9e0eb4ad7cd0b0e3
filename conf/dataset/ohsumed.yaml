_target_: replication.corpora.ohsumed.load_ohsumed
positive: C02 # Virus Diseases
others: 5000 # null takes all
draw: abstracts # or files; or whole, with others=null
draw_seed: 0
