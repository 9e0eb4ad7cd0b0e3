# The features as they are. They count as 32-bit floats.
{}
