# Optimised product quantisation. It needs the extra "faiss", and takes from seconds to minutes to fit.
defaults: [pq, _self_]
_target_: replication.quantisers.from_faiss.OptimisedProductQuantiser
