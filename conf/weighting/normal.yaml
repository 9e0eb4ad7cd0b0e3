_target_: replication.TermWeighting
local: count
term: normal
unit_rows: false
