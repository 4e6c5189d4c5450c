"""One chain of each peer sampler."""
