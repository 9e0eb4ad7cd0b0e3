_target_: replication.quantisers.scalar.SignQuantiser
