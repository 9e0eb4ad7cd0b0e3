"""Is the allocated-bits quantiser as good as OPQ? Also the candidates from which its defaults were chosen."""
