_target_: replication.quantisers.scalar.UniformQuantiser
bits: 8
