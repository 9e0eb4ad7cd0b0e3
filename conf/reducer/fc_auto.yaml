defaults: [fc, _self_]
fuzzifier: auto
