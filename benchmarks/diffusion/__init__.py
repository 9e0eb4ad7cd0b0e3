"""Does fuzzy diffusion give better features for clustering than UMAP, and why?"""
