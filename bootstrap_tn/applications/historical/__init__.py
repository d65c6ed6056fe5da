"""Historical spelling normalization: a character tagger generates candidates, and a reranker selects one."""
