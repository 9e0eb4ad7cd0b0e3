defaults: [svd, _self_]
_target_: replication.ExactPCA
scale: false
