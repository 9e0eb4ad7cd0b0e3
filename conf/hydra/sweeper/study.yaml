_target_: hydra_plugins.fuzzylash_sweeper.StudySweeper
params: {} # the grid; the command line replaces its keys
grids: [] # for a study that is several grids: each takes the keys that it lacks from params
selects: [] # keys whose typed values choose among the grids, instead of replacing their values
adapt: false # shrink dims that are too large for the corpus, instead of refusing them
cells_per_job: null # null: a reduction per job on this machine, about 60 cells on a cluster
