_target_: frequent_terms.FrequentTerms
n_components: ${dim}
