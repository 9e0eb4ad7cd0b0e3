# Hard spherical k-means; the features are cosines to the prototypes.
_target_: replication.SphericalKMeans
n_components: ${dim}
max_iter: 100
tol: 1.0e-5
random_state: ${seed}
