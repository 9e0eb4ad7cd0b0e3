# Transform coding: principal components, with more bits for the axes that vary more. It needs no extra.
_target_: replication.AllocatedBitsQuantiser
n_bytes: ${bytes}
power: 2.5 # an axis weighs its standard deviation to this power
max_iter: 10 # steps of k-means on each byte's centroids
