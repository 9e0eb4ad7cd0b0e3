# The fuzzy variant that did best on Reuters: least-squares coefficients on prototypes that stay apart.
defaults: [fc_auto, _self_]
output: least_squares
