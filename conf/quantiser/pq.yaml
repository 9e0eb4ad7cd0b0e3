# Product quantisation. It needs the extra "faiss".
_target_: replication.quantisers.from_faiss.ProductQuantiser
n_bytes: ${bytes}
random_state: ${seed}
