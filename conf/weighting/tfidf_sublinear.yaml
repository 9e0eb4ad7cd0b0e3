_target_: sklearn.feature_extraction.text.TfidfTransformer
sublinear_tf: true
