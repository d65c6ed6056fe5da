"""Back-off n-gram models: Witten-Bell estimation, linear mixtures and the ARPA format."""
