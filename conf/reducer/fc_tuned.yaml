# The fuzzifier that the benchmark chose for embeddings. For terms it chose the paper's 1.5.
defaults: [fc, _self_]
fuzzifier: 1.1
