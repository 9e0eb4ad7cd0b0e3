# @package _global_
# Yao, Mao and Luo, AAAI 2019, Table 2. Their tf-idf is fitted on the training and test texts together.
defaults:
  - override /protocol: train_test
  - override /reducer: null
  - override /classifier: null
output: studies/published
protocol: {reduce_whole_corpus: true}
reducer:
  _target_: sklearn.feature_extraction.text.TfidfVectorizer
  _input_: text
  stop_words: english
  min_df: 5
classifier:
  _target_: sklearn.multiclass.OneVsRestClassifier
  estimator: {_target_: sklearn.linear_model.LogisticRegression, solver: liblinear, C: 1.0}
published:
  source: Yao et al. 2019
  method: tf-idf and logistic regression
  remark: >-
    they drop NLTK's stop words and words seen under 5 times; we drop scikit-learn's, and words in under 5 texts.
    That step is worth more than the differences: without it, R8 scores 93.42% and 20 Newsgroups 82.38%.
hydra:
  sweeper:
    grids:
      - {dataset: mr, reducer.stop_words: "null", reducer.min_df: 1, published.score: 0.7459, published.remark: "''"}
      - {dataset: r8, published.score: 0.9374}
      - {dataset: newsgroups, dataset.headers: true, published.score: 0.8319}
