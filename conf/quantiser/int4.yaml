_target_: replication.quantisers.scalar.UniformQuantiser
bits: 4
