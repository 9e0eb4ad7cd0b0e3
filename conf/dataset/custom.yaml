# @package _global_
# docs/your-corpus.md explains these keys. null means that the key is not used, or is found from the file.
defaults:
  - override /protocol: strict

dataset:
  _target_: replication.corpora.custom.load_custom
  path: ???
  name: null # shown in figures and tables; by default, the file's name
  text: null # column, dotted path, or a list of them to join
  vectors: null # column with a vector in each cell, or the first of numbered columns; in .npz, an array
  label: null # column or dotted path
  labels: null # file with one label per line, or a .npy file
  label_separator: null # separates a row's labels, if it has several
  positive: null # one label against the rest
  unlabelled: null # the label that means "no label", such as -1
  keep_unlabelled: null # true lets rows without a label join the reducer's fit
  queries: null # file of queries, for task=search
  judgements: null # file that says which documents are relevant to each query
  id: null # column that names the rows in predictions and exports
  ids: null # file with one id per line, or a .npy file
  sample: null # use a random sample of at most so many documents
  ignore: null # column, or a list of them, to leave out
  group: null # column whose equal values stay in one fold
  group_repeats: null # false lets the copies of a document cross folds
  accept: null # a flaw that is meant, or a list of them. The refusal gives its name
  matrix: null # terms or vectors: what a matrix holds
  split: null # column that says train, validation or test
  test: null # file or folder with the test set
  format: null # if the suffix does not show it
  delimiter: null # such as @, tab or space
  quote: null # single, double or none
  header: null # false if the first row is a document
  sheet: null # the sheet of a workbook
  encoding: null # if not UTF-8, UTF-16 or Windows-1252
