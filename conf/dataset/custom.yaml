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
  id: null # column that names the rows in predictions and exports
  ids: null # file with one id per line, or a .npy file
  first_id: null # 0 or 1: the ids are the row numbers, counted from this
  rows: null # in JSON, the key or the dotted path of the list that holds the rows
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
  # For task=search. A key that starts with query_ or judgement_ means for that file what it means above.
  queries: null
  judgements: null # file that says which documents are relevant to each query
  query_text: null # without dataset.queries: the column of questions in a table of pairs
  query_vectors: null
  query_id: null
  query_ids: null
  query_first_id: null
  query_ignore: null
  query_rows: null
  query_format: null
  query_delimiter: null
  query_quote: null
  query_header: null
  query_sheet: null
  query_encoding: null
  judgement_query: null # column with the query's id
  judgement_document: null # column with the document's id
  judgement_grade: null
  judgement_ignore: null
  judgement_rows: null
  judgement_format: null
  judgement_delimiter: null
  judgement_quote: null
  judgement_header: null
  judgement_sheet: null
  judgement_encoding: null
