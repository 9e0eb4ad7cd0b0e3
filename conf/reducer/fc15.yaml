defaults: [fc, _self_]
fuzzifier: 1.5
