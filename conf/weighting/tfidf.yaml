# As in the LSA notes: count / length × ln(n / df).
_target_: replication.TermWeighting
local: relative
term: idf
unit_rows: false
