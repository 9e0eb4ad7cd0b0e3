_target_: replication.TermWeighting
local: log
term: entropy
unit_rows: false
