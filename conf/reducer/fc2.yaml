defaults: [fc, _self_]
fuzzifier: 2.0
