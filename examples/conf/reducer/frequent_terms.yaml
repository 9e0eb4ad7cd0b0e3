_target_: frequent_terms.FrequentTerms
_supervised_: false # it is then fitted without the labels, and counts as unsupervised
n_components: ${dim}
