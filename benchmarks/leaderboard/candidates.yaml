# The settings that were tried for each rival. {file: NAME} stands for conf/reducer/NAME.yaml, with any keys changed.
# The first candidate is the library's or the paper's default. `inputs` says whether it is tried on terms, embeddings or both.
_parts_:
  - &pipeline {_target_: sklearn.pipeline.make_pipeline}
  - &unit_rows {_target_: sklearn.preprocessing.Normalizer}
  - &presence {_target_: sklearn.preprocessing.Binarizer}
  - &cross_fitted {_target_: replication.reducers.cross_fitting.CrossFitted, _supervised_: true, cv: 5}
  - &scores {_target_: replication.reducers.class_scores.ClassScores, n_components: '${dim}'}
  - &fisher {_target_: replication.reducers.fisher.FisherDiscriminant, n_components: '${dim}'}
  - &c_means {_target_: replication.FuzzyCMeans, n_components: '${dim}', random_state: '${seed}'}
  - &svd {_target_: replication.ExactSVD, n_components: '${dim}'}
  - &words {_target_: replication.features.tokens.Tokenizer, keep_stop_words: true}
  - &content_words {_target_: replication.features.tokens.Tokenizer}
  - &counts {_target_: sklearn.feature_extraction.text.CountVectorizer, min_df: 2}

svd:
  inputs: [terms]
  advice: scikit-learn's example of LSA scales the reduced rows to unit length.
  candidates:
    default: {file: svd}
    unit rows: {<<: *pipeline, _args_: [{file: svd}, *unit_rows]}
pca:
  inputs: [terms, embeddings]
  advice: As for SVD.
  candidates:
    default: {file: pca}
    unit rows: {<<: *pipeline, _args_: [{file: pca}, *unit_rows]}
random_projection:
  inputs: [terms, embeddings]
  advice: scikit-learn offers the sparse projection of Li, Hastie and Church as well.
  candidates:
    default: {file: random_projection}
    unit rows: {<<: *pipeline, _args_: [{file: random_projection}, *unit_rows]}
    sparse: {file: random_projection, _target_: sklearn.random_projection.SparseRandomProjection, dense_output: true}
nmf:
  inputs: [terms]
  advice: >-
    As for SVD. scikit-learn's example of topic extraction also uses the Kullback-Leibler loss, which is left out because
    its solver is several times as slow.
  candidates:
    default: {file: nmf}
    unit rows: {<<: *pipeline, _args_: [{file: nmf}, *unit_rows]}
lda:
  inputs: [terms]
  advice: >-
    scikit-learn's example of topic extraction drops stop words and the terms of a single document, and learns online.
  candidates:
    default: {<<: *pipeline, _input_: text, _args_: [{<<: *counts, analyzer: *words, min_df: 1}, {file: lda}]}
    no stop words or rare terms, 30 passes:
      {<<: *pipeline, _input_: text, _args_: [{<<: *counts, analyzer: *content_words}, {file: lda, max_iter: 30}]}
    no stop words or rare terms, 10 online passes:
      <<: *pipeline
      _input_: text
      _args_: [{<<: *counts, analyzer: *content_words}, {file: lda, learning_method: online}]
umap:
  inputs: [terms, embeddings]
  advice: umap-learn's manual advises 30 neighbours and min_dist=0 for clustering, and fewer neighbours for local detail.
  candidates:
    default: {file: umap}
    30 neighbours, min_dist 0: {file: umap_clustering}
    5 neighbours: {file: umap, n_neighbors: 5}
skmeans:
  inputs: [terms, embeddings]
  advice: As for SVD.
  candidates:
    default: {file: skmeans}
    unit rows: {<<: *pipeline, _args_: [{file: skmeans}, *unit_rows]}
fc:
  inputs: [terms, embeddings]
  advice: The paper uses fuzzifiers of 1.5 and 2. The examples of R's skmeans use 1.1.
  candidates:
    default: {file: fc15}
    fuzzifier 2: {file: fc2}
    fuzzifier 1.1: {file: fc, fuzzifier: 1.1}
cmeans:
  inputs: [terms]
  advice: Winkler, Klawonn and Kruse advise adjusting the fuzzifier to the number of dimensions.
  candidates:
    default: {file: cmeans}
    unit rows, fuzzifier 1.1: {<<: *pipeline, _args_: [*svd, *unit_rows, {<<: *c_means, fuzzifier: 1.1}]}
    unit rows, fuzzifier 1.2: {<<: *pipeline, _args_: [*svd, *unit_rows, {<<: *c_means, fuzzifier: 1.2}]}
    unit rows, fuzzifier 1.5: {<<: *pipeline, _args_: [*svd, *unit_rows, {<<: *c_means, fuzzifier: 1.5}]}
laplacian:
  inputs: [terms]
  advice: Rare terms are usually dropped before terms are selected (Yang and Pedersen, 1997).
  candidates:
    default: {file: laplacian}
    terms in 1% of the documents: {file: laplacian, min_share: 0.01}
    terms in 3%: {file: laplacian, min_share: 0.03}
    terms in 10%: {file: laplacian, min_share: 0.1}
rough_set:
  inputs: [terms]
  advice: As for the Laplacian score.
  candidates:
    default: {file: rough_set}
    terms in 1% of the documents: {file: rough_set, min_share: 0.01}
    terms in 3%: {file: rough_set, min_share: 0.03}
    a shortlist of 100: {file: rough_set, shortlist: 100}
chi2:
  inputs: [terms]
  advice: Yang and Pedersen compute it from whether a term is present.
  candidates:
    default: {file: chi2}
    presence: {<<: *pipeline, _supervised_: true, _args_: [*presence, {file: chi2}]}
information_gain:
  inputs: [terms]
  advice: As for chi-square. The score is the same, and the features are then 0 or 1.
  candidates:
    default: {file: information_gain}
    presence: {<<: *pipeline, _supervised_: true, _args_: [*presence, {file: information_gain}]}
fisher:
  inputs: [terms]
  advice: LSA is usually given about 300 components. The default gives the discriminant only dim of them.
  candidates:
    default: {file: fisher}
    100 components: {<<: *fisher, n_axes: 100}
    300 components: {<<: *fisher, n_axes: 300}
pls:
  inputs: [terms, embeddings]
  advice: Supervised features that feed another model are cross-fitted, as in stacking.
  always: cross-fitted # without it, the classifier's penalty is chosen on features that saw the labels
  candidates:
    default: {file: pls}
    cross-fitted: {<<: *cross_fitted, reducer: {file: pls}}
class_scores:
  inputs: [terms, embeddings]
  advice: These two are among the best in scikit-learn's comparison of linear classifiers for text.
  candidates:
    default: {<<: *cross_fitted, reducer: *scores}
    linear SVM:
      {<<: *cross_fitted, reducer: {<<: *scores, classifier: {_target_: sklearn.svm.LinearSVC, random_state: '${seed}'}}}
