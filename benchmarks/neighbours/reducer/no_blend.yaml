defaults: [fuzzy_neighbours, _self_]
blend: 0
