# @package _global_
defaults:
  - override /protocol: strict

dataset:
  _target_: replication.corpora.custom.load_custom
  path: ???
  name: null # in figures and tables; by default, the file's
  text: null # column; found if it is clear
  label: null # column; found if it is clear
  group: null # column whose equal values stay in one fold
  positive: null # one label against the rest
  labels: null # file with one label per line, for a matrix that holds none
  sheet: null # of a workbook
  encoding: null # if not UTF-8, UTF-16 or Windows-1252
