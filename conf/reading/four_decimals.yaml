# @package _global_
# Features rounded as in a file passed to Weka.
decimals: 4
