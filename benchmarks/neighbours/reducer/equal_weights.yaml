defaults: [fuzzy_neighbours, _self_]
fuzzifier: 1.0e+12 # as good as infinite
