"""The benchmark's one command: choosing the rivals' settings, running the boards, and two checks."""
