_target_: replication.quantisers.scalar.HalfPrecision
