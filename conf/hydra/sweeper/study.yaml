_target_: hydra_plugins.fuzzylash_sweeper.StudySweeper
params: {} # the grid; the command line replaces its keys
grids: [] # for a study that is several grids: each is laid over params
adapt: false # fit the grid to the corpus instead of refusing dims that are too large
cells_per_job: null # null: a reduction per job on this machine, some 60 cells on a cluster
