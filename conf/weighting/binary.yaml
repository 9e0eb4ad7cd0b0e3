_target_: replication.TermWeighting
local: binary
term: none
unit_rows: false
