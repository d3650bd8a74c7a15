"""Table 1 and Figure 1 of "The effectiveness of factorization and similarity blending"."""
