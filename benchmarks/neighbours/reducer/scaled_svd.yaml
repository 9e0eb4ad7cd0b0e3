defaults: [fuzzy_neighbours, _self_]
_target_: ablations.ScaledSingularAxes
blend: 0
