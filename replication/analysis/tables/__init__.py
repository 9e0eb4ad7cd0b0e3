"""From records to rows, and the files that hold those rows."""
